// An explicit automaton, an HMM or an HMMT as the forward algorithm sees it, without expanding an HMM.
#pragma once

#include "runtime/model/hmm.h"

typedef struct {
    const Automaton *graph;
    const Automaton *emissions; // Only for an HMM, whose graph has the one symbol 0.
    bool ends_anywhere;         // Every state stops with 1.
} Lattice;

// The machine must be an automaton or an HMM.
static inline Lattice lattice_of(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    if (hmm == NULL)
        return (Lattice){(const Automaton *)machine};
    return hmm->joint ? (Lattice){hmm->joint, NULL, true} : (Lattice){hmm->transitions, hmm->emissions, true};
}

// Borrowed.
static inline Number lattice_final_weight(const Lattice *lattice, State state) {
    return lattice->ends_anywhere ? number_whole(1, lattice->graph->machine.is_exact)
                                  : final_weight(lattice->graph, state);
}

// B(state, symbol) of an HMM; borrowed.
static inline Number lattice_emission(const Lattice *lattice, State state, Symbol symbol, bool exact) {
    uint32_t arc = automaton_find_arc(lattice->emissions, state, symbol);
    return arc == NO_INDEX ? number_whole(0, exact)
                           : weights_get_as(&lattice->emissions->weights, arc, exact);
}
