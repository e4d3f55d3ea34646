// Random machines for exercises and tests, in time linear in their arcs. A random tree of arcs reaches every
// state from the first, whatever the density.
#pragma once

#include "runtime/model/hmm.h"

typedef struct {
    size_t state_count; // At least 1.
    const Names *alphabet;
    bool deterministic; // Matters only for a PFA.
    bool exact;         // Weights are small whole numbers divided by their row's sum; otherwise floats.
    double density;     // The probability of each possible arc, beyond those of the tree.
} RandomShape;

// It starts in state 0, and every state can stop, so it is consistent.
Automaton *random_pfa(Context *context, RandomShape shape, Random *random);

// Each state is final with probability one half, or if it could not otherwise reach a final state.
Automaton *random_dfa(Context *context, RandomShape shape, Random *random);

// The density is that of the transitions. Every state can be first, and can emit every symbol.
Hmm *random_hmm(Context *context, RandomShape shape, Random *random);
