// The expected counts of one word, over the arcs that it touches, in floats that cannot underflow. This is
// the plain version of dense.h, and the faster one for large models with few arcs.
//
// A long word keeps a forward row only at every thousandth position or so, and works the others out again.
#pragma once

#include "runtime/base/vector.h"
#include "runtime/learn/em/model.h"

typedef struct {
    State state;
    Number weight;
} Arrival;

// Rows of the states that a prefix reaches.
typedef struct {
    VECTOR(Arrival) arrivals;
    SizeVector ends;
} ArrivalRows;

// Working memory for one thread. One that is all zeros but for its model is ready.
typedef struct {
    const EmModel *model;
    ArrivalRows checkpoints, block;
    uint32_t *places;        // Where a state is in the row being built, or NO_INDEX.
    Number *later, *earlier; // Backward weights by state, 0 outside the row.
} SparsePass;

// Adds `weight` times the word's expected counts, unless its probability is 0.
bool sparse_expect(Context *context, SparsePass *pass, Word word, double weight, double *counts,
                   double *logprob);

void sparse_pass_clear(SparsePass *pass);
DEFINE_SCOPED_VALUE(SparsePass, sparse_pass_clear)
