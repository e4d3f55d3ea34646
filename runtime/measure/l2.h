// The inner product of two distributions and the Euclidean distance between them, over all words or, with a
// length other than ANY_LENGTH, over the words of that length.
#pragma once

#include "runtime/measure/distribution.h"

// These two are exact on exact input.
bool inner_product(Context *context, Distribution a, Distribution b, size_t length, Number *inner);
bool l2_squared(Context *context, Distribution a, Distribution b, size_t length, Number *square);

// A float. The three inner products may cancel, and are then redone with more digits: on exact input always,
// so that 9 digits are right at any distance, and on floats if the models are small enough.
bool l2_distance(Context *context, Distribution a, Distribution b, size_t length, Number *distance);
