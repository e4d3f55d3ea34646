// When two weights count as the same: exact ones when they are equal, and floats within a tolerance.
#pragma once

#include "runtime/base/number.h"

// How far apart, relatively, two float models may put the weight of a word and be equal.
#define WORD_TOLERANCE 1e-9

// The same for single weights, where it only has to cover rounding.
#define WEIGHT_TOLERANCE 1e-12

bool weights_agree(Number a, Number b, double tolerance);

// Numbers the weights so that those that agree, and have the same optional tag, get the same number.
uint32_t *weight_classes(Context *context, const Number *weights, const uint32_t *tags, uint32_t count,
                         uint32_t *class_count);
