// A collapsed Gibbs sampler over the hidden paths of a corpus.
//
// The parameters are integrated out. A step takes one word's path out of the counts, and draws a whole new
// one, by forward filtering and backward sampling, from what the other words' paths predict. That mixes far
// faster than redrawing one state at a time; it ignores only the effect of a word's own earlier steps on its
// later ones.
#pragma once

#include "runtime/learn/latent/beam.h"

typedef struct {
    Latent *latent; // Borrowed, as are the next two. Its counts are those of the paths.
    Beam *beam;
    const Pieces *copies;
    uint16_t *paths;
} Chain;

// Draws the first paths from the weights of the model, and replaces its counts by theirs.
bool chain_start(Context *context, Chain *chain, Latent *latent, Beam *beam, const Pieces *copies);

// Redraws every path. `loglik` is the sum of the logarithms of each word's probability given the others.
bool chain_sweep(Context *context, Chain *chain, double *loglik);

void chain_clear(Chain *chain);
DEFINE_SCOPED_VALUE(Chain, chain_clear)
