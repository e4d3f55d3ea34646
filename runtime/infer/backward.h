// The backward algorithm on a lattice, for the cells that the caller names: all states for a table, or only
// those that the forward trellis reached, for posteriors and expected counts.
#pragma once

#include "runtime/infer/trellis.h"

// Start one as `SCOPED(Backward) backward = {context, &lattice, exact};`. It serves any number of words.
typedef struct {
    Context *context;
    const Lattice *lattice;
    bool exact;
    Number *weights; // Of the row that was made last, by place. The true ones are these over the divisor.
    Number divisor;

    Number *arriving;  // By state: those weights times the emissions, and 0 outside the row.
    IndexVector later; // The states of that row.
} Backward;

// For Baum-Welch: each arc's count gains its weight times the forward weight of its source, the true backward
// weight of its target, and the factor.
typedef struct {
    double *counts;
    const Number *forward_weights; // By place.
    Number factor;
} ArcCounting;

// Makes the row at a position. Calls go from the word's length down to 0. `counting` is optional.
bool backward_step(Backward *backward, Word word, size_t position, const TrellisCell *cells, size_t count,
                   const ArcCounting *counting);

void backward_clear(Backward *backward);
DEFINE_SCOPED_VALUE(Backward, backward_clear)
