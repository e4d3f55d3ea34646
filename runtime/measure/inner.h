// The inner product of two distributions: the sum, over all words or those of one length, of the products of
// their weights. It is exact on exact input.
#pragma once

#include "runtime/measure/distribution.h"

bool inner_product(Context *context, Distribution a, Distribution b, size_t length, Number *inner);
