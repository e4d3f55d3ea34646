// The backward search of inclusion.h. An entry (p, T) of length n says that some ending of n symbols is
// accepted from the state p of the smaller acceptor, and from just the states T of the larger. A smaller T is
// a better candidate for a counterexample, so only the least ones are kept.
#pragma once

#include "runtime/algebra/subsets.h"
#include "runtime/algebra/trail.h"

typedef struct {
    State state;
    uint32_t set, length;
    uint32_t previous; // The entry before it with the same state, or NO_INDEX.
    bool is_replaced;
} AntichainEntry;

// Start one as all zeros.
typedef struct {
    size_t work; // Roughly, the steps taken so far.
    bool is_done;

    const Automaton *larger, *smaller;
    Automaton *larger_mirror, *smaller_mirror;
    Subsets larger_back, smaller_back;
    KeyTable sets;
    VECTOR(AntichainEntry) entries;
    uint32_t *newest; // For each state of the smaller, its last entry.
    uint32_t next;
} Antichain;

bool antichain_start(Context *context, Antichain *search, const Automaton *larger, const Automaton *smaller);

// Extends one entry. The search is done at the first counterexample, or when none up to that length is left.
bool antichain_advance(Context *context, Antichain *search, size_t max_length, Witness *witness);

void antichain_clear(Antichain *search);
