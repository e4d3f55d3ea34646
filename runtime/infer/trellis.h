// The trellis of a word: a row for each position from 0 to its length, a column for each state. The model
// must be an explicit automaton or an HMM. For an HMM the rows are the textbook ones (Rabiner 1989): row t
// is about the state that emitted symbol t, and row 0 about the first state before it emits.
#pragma once

#include "runtime/infer/lattice.h"

// Each array is for numbers_free(), and holds floats that do not underflow unless `exact`.
Number *forward_table(Context *context, const Machine *model, Word word, bool exact);
Number *backward_table(Context *context, const Machine *model, Word word, bool exact);

// Their product over the word's probability, which must not be 0.
Number *posterior_table(Context *context, const Machine *model, Word word, bool exact);

// Whether the fractions stay short enough for exact tables to be quick.
bool suits_exact_trellis(const Machine *model, Word word);

// The arcs from a state into the next row.
typedef struct {
    const State *targets;
    const Weights *weights;
    ArcRange range;
} TrellisArcs;

// Those that read the symbol at `position`; each weight is to be multiplied by trellis_arrival(). The result
// may point at `*state`.
static inline TrellisArcs trellis_arcs(const Lattice *lattice, const State *state, size_t position,
                                       Symbol symbol) {
    static const Weights ones = {0};
    const Automaton *graph = lattice->graph;
    if (lattice->emissions == NULL)
        return (TrellisArcs){graph->targets, &graph->weights, automaton_arcs_for(graph, *state, symbol)};
    if (position == 0)
        return (TrellisArcs){state, &ones, {0, 1}};
    return (TrellisArcs){graph->targets, &graph->weights, {graph->rows[*state], graph->rows[*state + 1]}};
}

// Borrowed.
static inline Number trellis_arrival(const Lattice *lattice, State state, Symbol symbol, bool exact) {
    return lattice->emissions ? lattice_emission(lattice, state, symbol, exact) : number_whole(1, exact);
}

// Brings a row of floats back into the range of a double, where arithmetic is fast, and gives the power of
// two that it was divided by. An exact row stays as it is.
int64_t rescale_row(Number *row, size_t count);
