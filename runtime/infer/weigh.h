// The weight of every row of a sample, by the fastest way that is accurate, on several threads.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// With `prefix`, the weight of all the words that start with the row. The array is for numbers_free().
Number *weigh_rows(Context *context, const Machine *model, const Sample *sample, bool prefix, bool exact);

// The logarithm of each prefix's weight over that of the one before it, with 1 for the empty one, and last of
// the word's over its own as a prefix. Those of a row start at `sample->starts[row] + row`. A ratio of 0, or
// after one, gives -inf, and a negative one NaN. In a model that never stops, the last means nothing.
double *weigh_steps(Context *context, const Machine *model, const Sample *sample);
