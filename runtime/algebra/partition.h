// The classes of equal states of a deterministic automaton, by Hopcroft's refinement (1971), in
// O(arcs · log states) time whatever the size of the alphabet. Every first block serves as a splitter, not
// all but one, which is what makes it right where arcs are missing.
#pragma once

#include "runtime/model/automaton.h"

// A number below `count` for each of some things.
typedef struct {
    const uint32_t *of;
    uint32_t count;
} Colours;

// For each state, a number for its class, below the number of states. Two states share one if they have the
// same colour, and arcs of the same colours into the same classes. No state may have two arcs of one colour.
uint32_t *coarsest_partition(Context *context, const Automaton *automaton, Colours states, Colours arcs);
