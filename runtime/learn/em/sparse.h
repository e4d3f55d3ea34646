// The expected counts of one word, by the trellis and the backward algorithm over the cells that it reaches.
// This is the plain version of dense.h, which cannot underflow, and the faster one for a model with few arcs.
//
// A long word keeps a forward row only at every thousandth position or so, and works the others out again.
#pragma once

#include "runtime/infer/backward.h"
#include "runtime/learn/em/model.h"

// Working memory for one thread. One that is all zeros but for its model is ready.
typedef struct {
    const EmModel *model;
    Trellis trellis;
    Backward backward;
} SparsePass;

// Adds `weight` times the word's expected counts, unless its probability is 0.
bool sparse_expect(Context *context, SparsePass *pass, Word word, double weight, double *counts,
                   double *logprob);

void sparse_pass_clear(SparsePass *pass);
DEFINE_SCOPED_VALUE(SparsePass, sparse_pass_clear)
