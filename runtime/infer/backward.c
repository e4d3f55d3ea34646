#include "runtime/infer/backward.h"

void backward_clear(Backward *backward) {
    numbers_free(backward->weights);
    numbers_free(backward->arriving);
    release(backward->later.items);
}

static bool prepare(Backward *backward) {
    size_t states = backward->lattice->graph->state_count;
    backward->weights = numbers_create(backward->context, states);
    backward->arriving = numbers_create(backward->context, states);
    return backward->weights && backward->arriving &&
           vector_reserve(backward->context, &backward->later, states);
}

// `share` times an arc's term is added to its count, if there are counts.
static Number sum_arcs(const Backward *backward, LatticeArcs arcs, double *counts, Number share) {
    Number sum = number_whole(0, backward->exact);
    for (uint32_t arc = arcs.range.begin; arc < arcs.range.end; arc++) {
        if (number_is_zero(backward->arriving[arcs.targets[arc]]))
            continue;
        SCOPED_NUMBER Number term = number_copy(backward->arriving[arcs.targets[arc]]);
        number_scale(&term, weights_get_as(arcs.weights, arc, backward->exact));
        number_increase(&sum, term);
        if (counts == NULL)
            continue;
        number_scale(&term, share);
        counts[arc] += number_is_double(term) ? term.mantissa : number_to_double(term);
    }
    return sum;
}

static Number share_of(const ArcCounting *counting, Number factor, size_t place) {
    if (counting)
        number_scale(&factor, counting->forward_weights[place]);
    return factor;
}

// The row so far has the paths that emit or stop next. This adds those that first go through silent states.
static void leave_silence(Backward *backward, size_t position, const TrellisCell *cells, size_t count,
                          const ArcCounting *counting, Number factor) {
    const Lattice *lattice = backward->lattice;
    const Automaton *graph = lattice->graph;
    for (size_t place = 0; place < count; place++)
        if (lattice_is_silent(lattice, cells[place].state))
            backward->arriving[cells[place].state] = number_copy(backward->weights[place]);
    silence_spread(lattice->silence, backward->arriving, backward->exact, true);
    for (size_t place = 0; place < count; place++) {
        State state = cells[place].state;
        if (lattice_waits(lattice, state, position))
            continue;
        LatticeArcs arcs = {
            graph->targets, &lattice->arc_weights, {graph->rows[state], graph->rows[state + 1]}};
        SCOPED_NUMBER Number sum =
            sum_arcs(backward, arcs, counting ? counting->counts : NULL, share_of(counting, factor, place));
        number_increase(&backward->weights[place], sum);
    }
    for (size_t i = 0; i < lattice->silence->order.count; i++)
        number_release(&backward->arriving[lattice->silence->order.items[i]]);
}

bool backward_step(Backward *backward, Word word, size_t position, const TrellisCell *cells, size_t count,
                   const ArcCounting *counting) {
    const Lattice *lattice = backward->lattice;
    if (backward->weights == NULL && !prepare(backward))
        return false;
    if (position == word.length)
        backward->divisor = number_whole(1, backward->exact);
    Number factor = counting ? over_divisor(counting->factor, backward->divisor) : number_integer(0);
    size_t arc_count = 0;
    for (size_t place = 0; place < count; place++) {
        Number *weight = &backward->weights[place];
        State state = cells[place].state;
        if (position == word.length) {
            number_replace(weight,
                           number_copy(lattice_final_weight(lattice, state, position, backward->exact)));
            continue;
        }
        LatticeArcs arcs = lattice_arcs(lattice, &state, position, word.symbols[position]);
        arc_count += arcs.range.end - arcs.range.begin;
        double *counts = counting && !lattice_waits(lattice, state, position) ? counting->counts : NULL;
        number_replace(weight, sum_arcs(backward, arcs, counts, share_of(counting, factor, place)));
    }
    while (backward->later.count > 0)
        number_release(&backward->arriving[backward->later.items[--backward->later.count]]);
    if (lattice_enters_silence(lattice, word.length))
        leave_silence(backward, position, cells, count, counting, factor);
    rescale_row(backward->weights, count, &backward->divisor);
    for (size_t place = 0; position > 0 && place < count; place++) {
        State state = cells[place].state;
        backward->later.items[backward->later.count++] = state;
        backward->arriving[state] = number_copy(backward->weights[place]);
        if (lattice->emissions)
            number_scale(&backward->arriving[state],
                         lattice_emission(lattice, state, word.symbols[position - 1], backward->exact));
    }
    return keep_going(backward->context) &&
           (!backward->exact || check_row_growth(backward->context, backward->weights, count,
                                                 word.length - position, word.length, arc_count));
}
