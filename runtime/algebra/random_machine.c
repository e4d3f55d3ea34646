#include "runtime/algebra/random_machine.h"

#include "runtime/algebra/trim.h"
#include "runtime/base/sort.h"
#include "runtime/model/rewrite.h"

// Exact weights are 1 to 3 parts of their row, to keep fractions short. The state limit bounds the arcs too.
enum { MAX_PARTS = 3, MAX_ARCS_FOR_A_STATE = 20 };

// The range of a float state's probability to stop, which keeps words short enough to read.
static const double MIN_STOP = 0.05;
static const double MAX_STOP = 0.35;

typedef struct {
    Symbol symbol;
    State target;
} RandomArc;

typedef struct {
    Context *context;
    RandomShape shape;
    Random *random;
    uint32_t symbol_count;
    ArcEnds *tree; // An arc into each state but the first, sorted by source.
    size_t next_tree_arc;
    VECTOR(RandomArc) row;
    FloatVector parts;
} RandomDraw;

DEFINE_CLEANUP(RandomDraw, draw) {
    RELEASE_ALL(draw->tree, draw->row.items, draw->parts.items);
}

static int compare_tree_arcs(const void *left, const void *right, void *unused) {
    (void)unused;
    const ArcEnds *a = left;
    const ArcEnds *b = right;
    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->symbol, b->symbol);
}

// Each state hangs from a random earlier state and symbol that has no arc of the tree yet.
static bool draw_tree(RandomDraw *draw) {
    size_t count = draw->shape.state_count;
    SCOPED_MEMORY uint32_t *taken = ALLOCATE(draw->context, count, uint32_t);
    SCOPED_MEMORY State *open = ALLOCATE(draw->context, count, State);
    SCOPED_MEMORY Symbol *last_symbol = ALLOCATE(draw->context, count, Symbol);
    draw->tree = ALLOCATE(draw->context, count, ArcEnds);
    if (taken == NULL || open == NULL || last_symbol == NULL || draw->tree == NULL)
        return false;
    size_t open_count = 1;
    for (State state = 1; state < count; state++) {
        if (!keep_going(draw->context))
            return false;
        State *place = &open[random_below(draw->random, open_count)];
        State source = *place;
        last_symbol[source] = taken[source] == 0 ? (Symbol)random_below(draw->random, draw->symbol_count)
                                                 : (last_symbol[source] + 1) % draw->symbol_count;
        draw->tree[state - 1] = (ArcEnds){source, last_symbol[source], state};
        if (++taken[source] == draw->symbol_count)
            *place = open[--open_count];
        open[open_count++] = state;
    }
    draw->tree[count - 1].source = NO_INDEX;
    return sort_items(draw->context, draw->tree, count - 1, sizeof *draw->tree, compare_tree_arcs, NULL);
}

// A state's possible arcs: one for each symbol, or for each symbol and target.
static uint64_t slots_for_a_symbol(const RandomDraw *draw) {
    return draw->shape.deterministic ? 1 : draw->shape.state_count;
}

static bool check_arc_count(Context *context, double count) {
    double limit = MAX_ARCS_FOR_A_STATE * (double)context->limits.max_states;
    if (count <= limit)
        return true;
    fail_limit(context, "the machine would have about %.3g arcs, more than %.3g", count, limit);
    return hint(context, "give a lower `density:` or fewer states, or raise --max-states");
}

static bool start_draw(RandomDraw *draw) {
    RandomShape shape = draw->shape;
    if (names_count(shape.alphabet) == 0)
        return fail(draw->context, "a random machine needs at least one symbol");
    if (!(shape.density >= 0 && shape.density <= 1))
        return fail(draw->context, "the density is a share of the possible arcs, from 0 to 1, not %g",
                    shape.density);
    double slots = (double)shape.state_count * draw->symbol_count * (double)slots_for_a_symbol(draw);
    return check_state_count(draw->context, shape.state_count, "the machine") &&
           check_arc_count(draw->context, slots * shape.density) && draw_tree(draw);
}

// The gaps between arcs are geometric. Jumping over them keeps a sparse machine cheap.
static uint64_t next_slot(RandomDraw *draw, uint64_t from, uint64_t end) {
    double density = draw->shape.density;
    double gap = density >= 1 ? 0 : floor(random_exponential(draw->random) / fabs(log1p(-density)));
    return from < end && gap < (double)(end - from) ? from + (uint64_t)gap : end;
}

// Merges the state's arcs of the tree with the random ones, in the order of their slots.
static bool draw_row(RandomDraw *draw, State state) {
    uint64_t width = slots_for_a_symbol(draw);
    uint64_t end = width * draw->symbol_count;
    draw->row.count = 0;
    for (uint64_t slot = next_slot(draw, 0, end);;) {
        ArcEnds arc = draw->tree[draw->next_tree_arc];
        uint64_t tree_slot = arc.source == state ? arc.symbol * width + arc.target % width : end;
        if (slot == end && tree_slot == end)
            return keep_going(draw->context);
        RandomArc choice = {arc.symbol, arc.target};
        if (tree_slot <= slot)
            draw->next_tree_arc++;
        else if (draw->shape.deterministic)
            choice = (RandomArc){(Symbol)slot, (State)random_below(draw->random, draw->shape.state_count)};
        else
            choice = (RandomArc){(Symbol)(slot / width), (State)(slot % width)};
        if (slot <= tree_slot)
            slot = next_slot(draw, slot + 1, end);
        if (!vector_push(draw->context, &draw->row, choice))
            return false;
    }
}

// Draws `count` positive parts, and gives their sum; 0 if there are none or after an error.
static double draw_parts(RandomDraw *draw, size_t count) {
    if (!vector_reserve(draw->context, &draw->parts, count))
        return 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += draw->parts.items[i] = draw->shape.exact ? (double)(1 + random_below(draw->random, MAX_PARTS))
                                                        : random_exponential(draw->random);
    return sum;
}

static Number share(const RandomDraw *draw, double part, double whole) {
    return draw->shape.exact ? number_ratio((int64_t)part, (int64_t)whole) : number_float(part / whole);
}

static double draw_stop(RandomDraw *draw, double arcs) {
    if (draw->shape.exact || arcs == 0)
        return (double)(1 + random_below(draw->random, (uint64_t)(arcs / 3) + 1));
    double probability = MIN_STOP + (MAX_STOP - MIN_STOP) * random_uniform(draw->random);
    return arcs * probability / (1 - probability);
}

static bool add_row(RandomDraw *draw, Builder *builder, State state, bool stops) {
    double whole = draw_parts(draw, draw->row.count);
    double stop = stops ? draw_stop(draw, whole) : 0;
    bool going = !context_failed(draw->context);
    for (size_t i = 0; going && i < draw->row.count; i++)
        going = builder_add_arc(draw->context, builder, state, draw->row.items[i].symbol,
                                draw->row.items[i].target, share(draw, draw->parts.items[i], whole + stop));
    return going &&
           (!stops || builder_add_final(draw->context, builder, state, share(draw, stop, whole + stop)));
}

static WeightKind weights_of(RandomShape shape) {
    return shape.exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
}

static Automaton *draw_automaton(Context *context, RandomShape shape, Random *random, WeightKind weights) {
    SCOPED(RandomDraw) draw = {context, shape, random, names_count(shape.alphabet)};
    SCOPED(Builder) builder = {.weights = weights};
    bool going = start_draw(&draw) && builder_add_start(context, &builder, 0, number_integer(1));
    for (State state = 0; going && state < shape.state_count; state++)
        going = draw_row(&draw, state) && add_row(&draw, &builder, state,
                                                  weights != WEIGHTS_NONE || state + 1 == shape.state_count ||
                                                      random_below(random, 2) == 0);
    return going ? builder_finish(context, &builder, shape.alphabet) : NULL;
}

Automaton *random_pfa(Context *context, RandomShape shape, Random *random) {
    return draw_automaton(context, shape, random, weights_of(shape));
}

Automaton *random_dfa(Context *context, RandomShape shape, Random *random) {
    shape.deterministic = true;
    SCOPED(Automaton) *drawn = draw_automaton(context, shape, random, WEIGHTS_NONE);
    SCOPED_MEMORY bool *live = drawn ? live_states(context, drawn) : NULL;
    SCOPED(Builder) builder = {0};
    bool going = live && builder_add_copy(context, &builder, drawn, (Renumbering){0});
    for (State state = 0; going && state < drawn->state_count; state++)
        going = live[state] || builder_add_final(context, &builder, state, number_integer(1));
    return going ? builder_finish(context, &builder, shape.alphabet) : NULL;
}

static bool add_hmm_starts(RandomDraw *draw, Builder *transitions) {
    double whole = draw_parts(draw, draw->shape.state_count);
    bool going = whole > 0;
    for (State state = 0; going && state < draw->shape.state_count; state++)
        going = builder_add_start(draw->context, transitions, state,
                                  share(draw, draw->parts.items[state], whole));
    return going;
}

static bool add_hmm_state(RandomDraw *draw, Builder *transitions, Builder *emissions, State state) {
    Context *context = draw->context;
    RandomArc way_on = {0, (State)random_below(draw->random, draw->shape.state_count)};
    bool going = draw_row(draw, state) && (draw->row.count > 0 || vector_push(context, &draw->row, way_on)) &&
                 add_row(draw, transitions, state, false);
    draw->row.count = 0;
    for (Symbol symbol = 0; going && symbol < names_count(draw->shape.alphabet); symbol++)
        going = vector_push(context, &draw->row, (RandomArc){symbol, state});
    return going && add_row(draw, emissions, state, false);
}

Hmm *random_hmm(Context *context, RandomShape shape, Random *random) {
    shape.deterministic = false;
    SCOPED(RandomDraw) draw = {context, shape, random, 1};
    SCOPED(Builder) transitions = {.weights = weights_of(shape)};
    SCOPED(Builder) emissions = {.weights = weights_of(shape)};
    bool going = check_arc_count(context, (double)shape.state_count * names_count(shape.alphabet)) &&
                 start_draw(&draw) && add_hmm_starts(&draw, &transitions);
    for (State state = 0; going && state < shape.state_count; state++)
        going = add_hmm_state(&draw, &transitions, &emissions, state);
    return going ? hmm_finish(context, &transitions, &emissions, shape.alphabet, (HmmOptions){0}) : NULL;
}
