// Finds the pairs of states that one state could replace.
//
// What a merge loses in likelihood is estimated from the forward and backward vectors, by merging the pair at
// one position at a time (Petrov and others 2006), for all pairs in one pass. What it saves is the evidence
// that the second set of parameters cost.
#pragma once

#include "runtime/learn/latent/beam.h"

typedef struct {
    uint32_t kept, dropped;
    double loss, saving;
} Merge;

// Pairs with no state in common, those that lose least for what they save first. `merges` has room for one a
// state. The pieces may be a part of those that the counts come from, and the weights must be fresh.
bool latent_rank_merges(Context *context, const Latent *latent, Beam *beam, const Pieces *pieces,
                        Merge *merges, size_t *count);

// Makes the merges, and drops the states that are never visited.
Latent *latent_merge(Context *context, const Latent *latent, const Merge *merges, size_t count);
