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

bool backward_step(Backward *backward, Word word, size_t position, const TrellisCell *cells, size_t count,
                   const ArcCounting *counting) {
    const Lattice *lattice = backward->lattice;
    if (backward->weights == NULL && !prepare(backward))
        return false;
    if (position == word.length)
        backward->divisor = number_whole(1, backward->exact);
    // An HMM follows no arc to its first symbol.
    double *counts = counting && (position > 0 || !lattice->emissions) ? counting->counts : NULL;
    Number factor = counts ? over_divisor(counting->factor, backward->divisor) : number_integer(0);
    size_t arc_count = 0;
    for (size_t place = 0; place < count; place++) {
        Number *weight = &backward->weights[place];
        if (position == word.length) {
            number_replace(weight,
                           number_copy(lattice_final_weight(lattice, cells[place].state, backward->exact)));
            continue;
        }
        LatticeArcs arcs = lattice_arcs(lattice, &cells[place].state, position, word.symbols[position]);
        arc_count += arcs.range.end - arcs.range.begin;
        Number share = factor;
        if (counts)
            number_scale(&share, counting->forward_weights[place]);
        number_replace(weight, sum_arcs(backward, arcs, counts, share));
    }
    rescale_row(backward->weights, count, &backward->divisor);
    while (backward->later.count > 0)
        number_release(&backward->arriving[backward->later.items[--backward->later.count]]);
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
