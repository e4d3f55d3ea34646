#include "runtime/formats/pictures/excerpt.h"

#include <stdlib.h>

#include "runtime/base/heap.h"
#include "runtime/model/stepper.h"

typedef struct {
    State state;
    double flow;
} Offer;

typedef struct {
    double flow;
    Number start;  // Borrowed.
    State entry;   // The state that brought it most before it was chosen, plus one; 0 if none did.
    float brought; // How much that was.
    bool is_chosen;
} StateFlow;

typedef struct {
    Stepper stepper;
    Excerpt *excerpt;
    StateFlow *candidates; // One for each state of the machine.
    VECTOR(Offer) offers;
    Heap heap;
} ExcerptSearch;

DEFINE_CLEANUP(ExcerptSearch, search) {
    stepper_clear(&search->stepper);
    RELEASE_ALL(search->candidates, search->offers.items, search->heap.indices.items);
}

void excerpt_clear(Excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->states.count; i++) {
        ExcerptState *state = &excerpt->states.items[i];
        for (size_t move = 0; move < state->moves.count; move++)
            number_release(&state->moves.items[move].weight);
        number_release(&state->start);
        number_release(&state->stop);
        release(state->moves.items);
    }
    RELEASE_ALL(excerpt->states.items, excerpt->arrows.items);
    *excerpt = (Excerpt){0};
}

static int compare_moves(const void *a, const void *b) {
    return COMPARE(((const Move *)a)->target, ((const Move *)b)->target);
}

static int compare_states(const void *a, const void *b) {
    return COMPARE(((const ExcerptState *)a)->state, ((const ExcerptState *)b)->state);
}

static int compare_ends(const void *first, const void *second) {
    const ExcerptArrow *a = first;
    const ExcerptArrow *b = second;
    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->target, b->target);
}

static int compare_flows(const void *first, const void *second) {
    const ExcerptArrow *a = first;
    const ExcerptArrow *b = second;
    return a->flow != b->flow ? COMPARE(b->flow, a->flow) : compare_ends(a, b);
}

uint32_t excerpt_find_state(const Excerpt *excerpt, State state) {
    const ExcerptState *states = excerpt->states.items;
    const ExcerptState *found = states ? bsearch(&(ExcerptState){state}, states, excerpt->states.count,
                                                 sizeof *states, compare_states)
                                       : NULL;
    return found ? (uint32_t)(found - states) : NO_INDEX;
}

uint32_t excerpt_find_arrow(const Excerpt *excerpt, uint32_t source, uint32_t target) {
    const ExcerptArrow *arrows = excerpt->arrows.items;
    ExcerptArrow wanted = {source, target};
    const ExcerptArrow *found =
        arrows ? bsearch(&wanted, arrows, excerpt->arrows.count, sizeof wanted, compare_ends) : NULL;
    return found ? (uint32_t)(found - arrows) : NO_INDEX;
}

static bool read_explicit_row(Context *context, const Automaton *automaton, ExcerptState *row) {
    row->stop = number_copy(final_weight(automaton, row->state));
    FOR_EACH_ARC(arc, automaton, row->state)
        if (!vector_push(context, &row->moves,
                         (Move){automaton->symbols[arc], automaton->targets[arc],
                                number_copy(arc_weight(automaton, arc))}))
            return false;
    return true;
}

static bool read_stepped_row(Stepper *stepper, ExcerptState *row) {
    if (!stepper_chances(stepper, &row->state))
        return false;
    for (size_t i = 0; i < stepper->chances.count; i++) {
        Chance chance = stepper->chances.items[i];
        if (chance.symbol == END_OF_WORD)
            row->stop = number_copy(chance.weight);
        else if (!stepper_moves(stepper, &row->state, chance.symbol) ||
                 (stepper_move_count(stepper) > 0 &&
                  !vector_push(stepper->context, &row->moves,
                               (Move){chance.symbol, stepper->keys.items[0], number_copy(chance.weight)})))
            return false;
    }
    return true;
}

// Kept within bounds, so that sums and ratios of sizes stay finite.
static double size_of(Number weight) {
    return number_is_zero(weight) ? 0 : fmin(fmax(fabs(number_to_double(weight)), 1e-100), 1e100);
}

// A loop only delays the walk, so it takes no share from the ways out.
static double outflow(const ExcerptState *row) {
    double total = size_of(row->stop);
    for (size_t i = 0; i < row->moves.count; i++)
        total += row->moves.items[i].target == row->state ? 0 : size_of(row->moves.items[i].weight);
    return total > 0 ? total : 1;
}

static bool offer_precedes(void *data, uint32_t a, uint32_t b) {
    const Offer *offers = ((const ExcerptSearch *)data)->offers.items;
    return offers[a].flow != offers[b].flow ? offers[a].flow > offers[b].flow : a < b;
}

static bool offer(ExcerptSearch *search, State state, double flow, State entry) {
    Context *context = search->stepper.context;
    StateFlow *candidate = &search->candidates[state];
    candidate->flow += flow;
    if (candidate->is_chosen)
        return true;
    if (flow >= candidate->brought) {
        candidate->entry = entry;
        candidate->brought = (float)flow;
    }
    return vector_push(context, &search->offers, (Offer){state, candidate->flow}) &&
           heap_push(context, &search->heap, (uint32_t)search->offers.count - 1);
}

static bool choose(ExcerptSearch *search, State state) {
    Context *context = search->stepper.context;
    StateFlow *candidate = &search->candidates[state];
    if (candidate->is_chosen)
        return true;
    candidate->is_chosen = true;
    if (!vector_push(context, &search->excerpt->states, (ExcerptState){state, number_copy(candidate->start)}))
        return false;
    ExcerptState *row = &search->excerpt->states.items[search->excerpt->states.count - 1];
    const Automaton *automaton = as_automaton(search->stepper.machine);
    if (!(automaton ? read_explicit_row(context, automaton, row) : read_stepped_row(&search->stepper, row)))
        return false;
    if (row->moves.count > 1)
        qsort(row->moves.items, row->moves.count, sizeof(Move), compare_moves);
    double scale = candidate->flow / outflow(row);
    for (size_t i = 0; i < row->moves.count; i++) {
        Move move = row->moves.items[i];
        if (move.target != state && !offer(search, move.target, scale * size_of(move.weight), state + 1))
            return false;
    }
    return keep_going(context);
}

static bool offer_starts(ExcerptSearch *search, Stepper *starts) {
    if (!stepper_starts(starts))
        return false;
    for (size_t i = 0; i < stepper_move_count(starts); i++) {
        State state = *stepper_move_key(starts, i);
        search->candidates[state].start = starts->weights.items[i];
        if (!offer(search, state, size_of(search->candidates[state].start), 0))
            return false;
    }
    return true;
}

// States that cannot be reached come last, and only in an explicit automaton.
static bool choose_states(ExcerptSearch *search, ExcerptOptions options) {
    const Automaton *automaton = as_automaton(search->stepper.machine);
    Excerpt *excerpt = search->excerpt;
    size_t step = 0;
    State spare = 0;
    for (;;) {
        State state = 0;
        if (step < options.path_length)
            state = options.path[options.stride * step++];
        else if (search->heap.indices.count > 0)
            state = search->offers.items[heap_pop(&search->heap)].state;
        else if (automaton && spare < automaton->state_count)
            state = spare++;
        else
            return true;
        excerpt->lacks_states =
            excerpt->states.count == options.max_states && !search->candidates[state].is_chosen;
        if (excerpt->lacks_states || !choose(search, state))
            return excerpt->lacks_states;
    }
}

// The arrow by which a state was found is always kept.
static bool add_arrows(ExcerptSearch *search, uint32_t source) {
    Excerpt *excerpt = search->excerpt;
    const ExcerptState *row = &excerpt->states.items[source];
    double scale = search->candidates[row->state].flow / outflow(row);
    for (size_t i = 0; i < row->moves.count;) {
        State target = row->moves.items[i].target;
        ExcerptArrow arrow = {source, excerpt_find_state(excerpt, target), &row->moves.items[i]};
        for (; i < row->moves.count && row->moves.items[i].target == target; i++, arrow.count++)
            arrow.flow += scale * size_of(row->moves.items[i].weight);
        if (search->candidates[target].entry == row->state + 1)
            arrow.flow = DBL_MAX;
        if (arrow.target != NO_INDEX && !vector_push(search->stepper.context, &excerpt->arrows, arrow))
            return false;
    }
    return keep_going(search->stepper.context);
}

static void cut_arrows(Excerpt *excerpt, ExcerptOptions options) {
    ExcerptArrow *arrows = excerpt->arrows.items;
    excerpt->arrows_between = excerpt->arrows.count;
    size_t most = excerpt->lacks_states ? options.max_arrows_in_part : options.max_arrows;
    if (excerpt->arrows.count <= most)
        return;
    for (size_t step = 1; step < options.path_length; step++) {
        const State *from = options.path + options.stride * (step - 1);
        uint32_t arrow = excerpt_find_arrow(excerpt, excerpt_find_state(excerpt, *from),
                                            excerpt_find_state(excerpt, from[options.stride]));
        if (arrow != NO_INDEX)
            arrows[arrow].flow = INFINITY;
    }
    qsort(arrows, excerpt->arrows.count, sizeof *arrows, compare_flows);
    excerpt->arrows.count = most;
    qsort(arrows, excerpt->arrows.count, sizeof *arrows, compare_ends);
}

bool make_excerpt(Context *context, const Machine *machine, ExcerptOptions options, Excerpt *excerpt) {
    size_t count = machine_size(machine).states;
    SCOPED(ExcerptSearch)
    search = {{context, machine, machine->is_exact}, excerpt, ALLOCATE(context, count, StateFlow)};
    SCOPED(Stepper) starts = {context, machine, machine->is_exact};
    search.heap = (Heap){.precedes = offer_precedes, .data = &search};
    if (!search.candidates || !offer_starts(&search, &starts) || !choose_states(&search, options))
        return false;
    if (excerpt->states.count > 1)
        qsort(excerpt->states.items, excerpt->states.count, sizeof(ExcerptState), compare_states);
    for (uint32_t source = 0; source < excerpt->states.count; source++)
        if (!add_arrows(&search, source))
            return false;
    cut_arrows(excerpt, options);
    return true;
}
