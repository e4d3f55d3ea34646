// An explicit automaton, an HMM or an HMMT as the forward algorithm sees it, without expanding an HMM. The
// weights stand beside the arcs, so that Baum-Welch can put its own there, of which some may be 0.
#pragma once

#include "runtime/model/hmm.h"

typedef struct {
    const Automaton *graph;
    const Automaton *emissions; // Only for an HMM, whose graph has the one symbol 0.
    Weights arc_weights, start_weights, final_weights, emission_weights;
    bool fits_doubles;  // The doubles of all those are right to rounding.
    bool ends_anywhere; // Every state stops with 1, or in an HMM every state that has just emitted.
    bool is_endless;
    const Silence *silence; // Only for an HMM that has silent states.
} Lattice;

// All zeros for a compact model.
Lattice lattice_of(const Machine *machine);

// An HMM with no final state cannot, even if its rows are only an excerpt.
static inline bool can_stop(const Machine *model) {
    return !model->is_endless && !lattice_of(model).ends_anywhere;
}

static inline uint32_t lattice_symbol_count(const Lattice *lattice) {
    return machine_symbol_count(lattice->emissions ? &lattice->emissions->machine : &lattice->graph->machine);
}

static inline bool lattice_is_silent(const Lattice *lattice, State state) {
    return lattice->silence && lattice->silence->is_silent[state];
}

// Whether the cell of an HMM is a first state that has yet to emit, and so can neither move nor stop.
static inline bool lattice_waits(const Lattice *lattice, State state, size_t position) {
    return position == 0 && lattice->emissions && !lattice_is_silent(lattice, state);
}

// Whether the rows of a word of that length go on into silent states. The empty prefix weighs just what the
// starts do.
static inline bool lattice_enters_silence(const Lattice *lattice, size_t length) {
    return lattice->silence && (length > 0 || !lattice->ends_anywhere);
}

// For a word of that length; borrowed.
static inline Number lattice_final_weight(const Lattice *lattice, State state, size_t length, bool exact) {
    if (lattice->ends_anywhere)
        return number_whole(length == 0 || !lattice_is_silent(lattice, state), exact);
    if (!lattice->graph->is_final[state] || lattice_waits(lattice, state, length))
        return number_whole(0, exact);
    return weights_get_as(&lattice->final_weights, state, exact);
}

// Rounded rows sum to 1 only roughly, so an endless HMM moves after its last symbol too, as its PFA does.
static inline bool lattice_moves_last(const Lattice *lattice) {
    return lattice->emissions && lattice->is_endless && !lattice->silence;
}

// B(state, symbol) of an HMM, and else 1; borrowed.
static inline Number lattice_emission(const Lattice *lattice, State state, Symbol symbol, bool exact) {
    if (lattice->emissions == NULL)
        return number_whole(1, exact);
    uint32_t arc = automaton_find_arc(lattice->emissions, state, symbol);
    return arc == NO_INDEX ? number_whole(0, exact) : weights_get_as(&lattice->emission_weights, arc, exact);
}

typedef struct {
    const State *targets;
    const Weights *weights;
    ArcRange range;
} LatticeArcs;

// The arcs from a state that read the symbol at `position`, each to be multiplied by the emission of its
// target. An HMM has the rows of the textbooks (Rabiner 1989): row t is about the state that emitted symbol
// t, and row 0 about the first state before it emits, which therefore stays. A silent state is in the
// row of the last symbol before it, so an arc to one reads nothing. The result may point at `*state`.
static inline LatticeArcs lattice_arcs(const Lattice *lattice, const State *state, size_t position,
                                       Symbol symbol) {
    static Number exact_one = {.numerator = 1};
    static double float_one = 1;
    static const Weights one = {&exact_one, &float_one};
    const Automaton *graph = lattice->graph;
    if (lattice->emissions == NULL)
        return (LatticeArcs){graph->targets, &lattice->arc_weights,
                             automaton_arcs_for(graph, *state, symbol)};
    if (lattice_waits(lattice, *state, position))
        return (LatticeArcs){state, &one, {0, 1}};
    return (LatticeArcs){
        graph->targets, &lattice->arc_weights, {graph->rows[*state], graph->rows[*state + 1]}};
}
