// Finds the states that stand for two.
//
// Given the state, where a path came from says nothing about what it emits and where it goes. Paths are drawn
// from the posterior, and each state's visits are fitted by a mixture of two in which that holds. What the
// mixture gains in evidence is about the least that splitting the state gains, and it is also the start for
// the two halves, so no time is spent on breaking a symmetry.
#pragma once

#include "runtime/learn/latent/beam.h"

// Splits the states that gain most: all that gain anything, but from `least` to `most` of them.
// The weights of the model must be fresh.
Latent *latent_split(Context *context, const Latent *latent, Beam *beam, const Pieces *copies, uint32_t least,
                     uint32_t most, Random *random);
