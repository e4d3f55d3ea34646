#include "runtime/algebra/random_machine.h"

#include <stdlib.h>

#include "runtime/algebra/trim.h"
#include "runtime/base/sort.h"
#include "runtime/model/rewrite.h"

enum { MOST_PARTS = 3, MOST_ARCS_FOR_A_STATE = 20 };

// The range of a float state's chance to stop, which keeps words short enough to read.
static const double LEAST_STOP = 0.05;
static const double MOST_STOP = 0.35;

typedef struct {
    Symbol symbol;
    State target;
} Choice;

typedef struct {
    Context *context;
    RandomShape shape;
    Random *random;
    uint32_t symbol_count;
    ArcEnds *tree; // An arc into each state but the first, sorted by source.
    size_t next_tree_arc;
    VECTOR(Choice) row;
    FloatVector parts;
} Drawing;

static void drawing_clear(Drawing *drawing) {
    release(drawing->tree);
    release(drawing->row.items);
    release(drawing->parts.items);
}

DEFINE_SCOPED_VALUE(Drawing, drawing_clear)

static int compare_tree_arcs(const void *left, const void *right, void *unused) {
    (void)unused;
    const ArcEnds *a = left;
    const ArcEnds *b = right;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

// Each state hangs from a random earlier state and symbol that has no arc of the tree yet.
static bool draw_tree(Drawing *drawing) {
    size_t count = drawing->shape.state_count;
    SCOPED_MEMORY uint32_t *taken = ALLOCATE(drawing->context, count, uint32_t);
    SCOPED_MEMORY State *open = ALLOCATE(drawing->context, count, State);
    SCOPED_MEMORY Symbol *last_symbol = ALLOCATE(drawing->context, count, Symbol);
    drawing->tree = ALLOCATE(drawing->context, count, ArcEnds);
    if (taken == NULL || open == NULL || last_symbol == NULL || drawing->tree == NULL)
        return false;
    size_t open_count = 1;
    for (State state = 1; state < count; state++) {
        if (!keep_going(drawing->context))
            return false;
        State *place = &open[random_below(drawing->random, open_count)];
        State source = *place;
        last_symbol[source] = taken[source] == 0
                                  ? (Symbol)random_below(drawing->random, drawing->symbol_count)
                                  : (last_symbol[source] + 1) % drawing->symbol_count;
        drawing->tree[state - 1] = (ArcEnds){source, last_symbol[source], state};
        if (++taken[source] == drawing->symbol_count)
            *place = open[--open_count];
        open[open_count++] = state;
    }
    drawing->tree[count - 1].source = NO_INDEX;
    return sort_items(drawing->context, drawing->tree, count - 1, sizeof *drawing->tree, compare_tree_arcs,
                      NULL);
}

// A state's possible arcs: one for each symbol, or for each symbol and target.
static uint64_t slots_for_a_symbol(const Drawing *drawing) {
    return drawing->shape.deterministic ? 1 : drawing->shape.state_count;
}

static bool check_arc_count(Context *context, double count) {
    double limit = MOST_ARCS_FOR_A_STATE * (double)context->limits.max_states;
    if (count <= limit)
        return true;
    fail_limit(context, "the machine would have about %.3g arcs, more than %.3g", count, limit);
    return hint(context, "give a lower `density:` or fewer states, or raise --max-states");
}

static bool start_drawing(Drawing *drawing) {
    RandomShape shape = drawing->shape;
    if (names_count(shape.alphabet) == 0)
        return fail(drawing->context, "a random machine needs at least one symbol");
    if (!(shape.density >= 0 && shape.density <= 1))
        return fail(drawing->context, "the density is a share of the possible arcs, from 0 to 1, not %g",
                    shape.density);
    double slots = (double)shape.state_count * drawing->symbol_count * (double)slots_for_a_symbol(drawing);
    return check_state_count(drawing->context, shape.state_count, "the machine") &&
           check_arc_count(drawing->context, slots * shape.density) && draw_tree(drawing);
}

// How many slots stay empty before the next arc. Jumping over them keeps a sparse machine cheap.
static double draw_gap(Drawing *drawing) {
    double density = drawing->shape.density;
    return density >= 1 ? 0 : floor(random_exponential(drawing->random) / fabs(log1p(-density)));
}

static uint64_t next_slot(Drawing *drawing, uint64_t from, uint64_t end) {
    double gap = draw_gap(drawing);
    return from < end && gap < (double)(end - from) ? from + (uint64_t)gap : end;
}

// Merges the state's arcs of the tree with the random ones, in the order of their slots.
static bool draw_row(Drawing *drawing, State state) {
    uint64_t width = slots_for_a_symbol(drawing);
    uint64_t end = width * drawing->symbol_count;
    drawing->row.count = 0;
    for (uint64_t slot = next_slot(drawing, 0, end);;) {
        ArcEnds arc = drawing->tree[drawing->next_tree_arc];
        uint64_t tree_slot = arc.source == state ? arc.symbol * width + arc.target % width : end;
        if (slot == end && tree_slot == end)
            return keep_going(drawing->context);
        Choice choice = {arc.symbol, arc.target};
        if (tree_slot <= slot)
            drawing->next_tree_arc++;
        else if (drawing->shape.deterministic)
            choice = (Choice){(Symbol)slot, (State)random_below(drawing->random, drawing->shape.state_count)};
        else
            choice = (Choice){(Symbol)(slot / width), (State)(slot % width)};
        if (slot <= tree_slot)
            slot = next_slot(drawing, slot + 1, end);
        if (!vector_push(drawing->context, &drawing->row, choice))
            return false;
    }
}

// Draws `count` positive parts, and gives their sum; 0 if there are none or after an error.
static double draw_parts(Drawing *drawing, size_t count) {
    if (!vector_reserve(drawing->context, &drawing->parts, count))
        return 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += drawing->parts.items[i] = drawing->shape.exact
                                             ? (double)(1 + random_below(drawing->random, MOST_PARTS))
                                             : random_exponential(drawing->random);
    return sum;
}

static Number share(const Drawing *drawing, double part, double whole) {
    return drawing->shape.exact ? number_ratio((int64_t)part, (int64_t)whole) : number_float(part / whole);
}

static double draw_stop(Drawing *drawing, double arcs) {
    if (drawing->shape.exact || arcs == 0)
        return (double)(1 + random_below(drawing->random, (uint64_t)(arcs / 3) + 1));
    double chance = LEAST_STOP + (MOST_STOP - LEAST_STOP) * random_uniform(drawing->random);
    return arcs * chance / (1 - chance);
}

static bool add_row(Drawing *drawing, Builder *builder, State state, bool stops) {
    double whole = draw_parts(drawing, drawing->row.count);
    double stop = stops ? draw_stop(drawing, whole) : 0;
    bool going = !context_failed(drawing->context);
    for (size_t i = 0; going && i < drawing->row.count; i++)
        going = builder_add_arc(drawing->context, builder, state, drawing->row.items[i].symbol,
                                drawing->row.items[i].target,
                                share(drawing, drawing->parts.items[i], whole + stop));
    return going && (!stops ||
                     builder_add_final(drawing->context, builder, state, share(drawing, stop, whole + stop)));
}

static WeightKind weights_of(RandomShape shape) {
    return shape.exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
}

static Automaton *draw_automaton(Context *context, RandomShape shape, Random *random, WeightKind weights) {
    SCOPED(Drawing) drawing = {context, shape, random, names_count(shape.alphabet)};
    SCOPED(Builder) builder = {.weights = weights};
    bool going = start_drawing(&drawing) && builder_add_start(context, &builder, 0, number_integer(1));
    for (State state = 0; going && state < shape.state_count; state++)
        going =
            draw_row(&drawing, state) && add_row(&drawing, &builder, state,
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

static bool add_hmm_starts(Drawing *drawing, Builder *transitions) {
    double whole = draw_parts(drawing, drawing->shape.state_count);
    bool going = whole > 0;
    for (State state = 0; going && state < drawing->shape.state_count; state++)
        going = builder_add_start(drawing->context, transitions, state,
                                  share(drawing, drawing->parts.items[state], whole));
    return going;
}

static bool add_hmm_state(Drawing *drawing, Builder *transitions, Builder *emissions, State state) {
    Context *context = drawing->context;
    Choice way_on = {0, (State)random_below(drawing->random, drawing->shape.state_count)};
    bool going = draw_row(drawing, state) &&
                 (drawing->row.count > 0 || vector_push(context, &drawing->row, way_on)) &&
                 add_row(drawing, transitions, state, false);
    drawing->row.count = 0;
    for (Symbol symbol = 0; going && symbol < names_count(drawing->shape.alphabet); symbol++)
        going = vector_push(context, &drawing->row, (Choice){symbol, state});
    return going && add_row(drawing, emissions, state, false);
}

Hmm *random_hmm(Context *context, RandomShape shape, Random *random) {
    shape.deterministic = false;
    SCOPED(Drawing) drawing = {context, shape, random, 1};
    SCOPED(Builder) transitions = {.weights = weights_of(shape)};
    SCOPED(Builder) emissions = {.weights = weights_of(shape)};
    bool going = check_arc_count(context, (double)shape.state_count * names_count(shape.alphabet)) &&
                 start_drawing(&drawing) && add_hmm_starts(&drawing, &transitions);
    for (State state = 0; going && state < shape.state_count; state++)
        going = add_hmm_state(&drawing, &transitions, &emissions, state);
    return going ? hmm_finish(context, &transitions, &emissions, shape.alphabet, false) : NULL;
}
