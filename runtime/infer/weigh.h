// The weight of every row of a sample, by the fastest way that is accurate, on several threads.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// With `prefix`, the weight of all the words that start with the row. The array is for numbers_free().
Number *weigh_rows(Context *context, const Machine *model, const Sample *sample, bool prefix, bool exact);
