// An explicit automaton, an HMM or an HMMT as the forward algorithm sees it, without expanding an HMM. The
// weights stand beside the arcs, so that Baum-Welch can put its own there, of which some may be 0.
#pragma once

#include "runtime/model/hmm.h"

typedef struct {
    const Automaton *graph;
    const Automaton *emissions; // Only for an HMM, whose graph has the one symbol 0.
    Weights arc_weights, start_weights, final_weights, emission_weights;
    bool fits_doubles;  // The doubles of all those are right to rounding.
    bool ends_anywhere; // Every state stops with 1.
} Lattice;

static inline Lattice lattice_over(const Automaton *graph, const Automaton *emissions, bool ends_anywhere) {
    return (Lattice){graph,
                     emissions,
                     graph->weights,
                     graph->start_weights,
                     graph->final_weights,
                     emissions ? emissions->weights : (Weights){0},
                     graph->fits_doubles && (!emissions || emissions->fits_doubles),
                     ends_anywhere};
}

// All zeros for a compact model.
static inline Lattice lattice_of(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    if (hmm)
        return hmm->joint ? lattice_over(hmm->joint, NULL, true)
                          : lattice_over(hmm->transitions, hmm->emissions, true);
    return as_automaton(machine) ? lattice_over(as_automaton(machine), NULL, false) : (Lattice){0};
}

static inline uint32_t lattice_symbol_count(const Lattice *lattice) {
    return machine_symbol_count(lattice->emissions ? &lattice->emissions->machine : &lattice->graph->machine);
}

// Borrowed.
static inline Number lattice_final_weight(const Lattice *lattice, State state) {
    if (lattice->ends_anywhere || !lattice->graph->is_final[state])
        return number_whole(lattice->ends_anywhere, lattice->graph->machine.is_exact);
    return weights_get(&lattice->final_weights, state);
}

// B(state, symbol) of an HMM; borrowed.
static inline Number lattice_emission(const Lattice *lattice, State state, Symbol symbol, bool exact) {
    uint32_t arc = automaton_find_arc(lattice->emissions, state, symbol);
    return arc == NO_INDEX ? number_whole(0, exact) : weights_get_as(&lattice->emission_weights, arc, exact);
}
