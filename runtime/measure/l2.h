// The Euclidean distance between two distributions, over all words or, with a length other than ANY_LENGTH,
// over the words of that length: the root of inner(a, a) - 2·inner(a, b) + inner(b, b).
#pragma once

#include "runtime/measure/inner.h"

// Exact on exact input, and never negative.
bool l2_squared(Context *context, Distribution a, Distribution b, size_t length, Number *square);

// A float. The three terms may cancel, and are then redone with more digits: on exact input always, so that
// 9 digits are right at any distance, and on floats if the models are small enough.
bool l2_distance(Context *context, Distribution a, Distribution b, size_t length, Number *distance);
