// Sums over a side that has few words: a sample, a model with no cycle, or the words of a short length.
// Whatever the other side gives to all other words is one more term.
#pragma once

#include "runtime/measure/distances/side.h"

// Lists the words of the models that have few. `*done` stays false if that is not enough for this measure.
bool sum_listed(Context *context, Comparison *comparison, Number *total, bool *done);
