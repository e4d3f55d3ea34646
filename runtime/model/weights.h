// An array of weights, kept both as numbers and as the doubles that the float kernels read.
#pragma once

#include "runtime/base/number.h"

typedef struct {
    Number *numbers; // NULL where the doubles say it all.
    double *doubles; // The nearest doubles. Both are NULL in an acceptor, whose weights are all 1.
} Weights;

// Borrowed.
static inline Number weights_get(const Weights *weights, size_t index) {
    if (weights->numbers)
        return weights->numbers[index];
    return weights->doubles ? number_float(weights->doubles[index]) : number_integer(1);
}

// The same as a float, without the cost of converting an exact number.
static inline Number weights_get_float(const Weights *weights, size_t index) {
    if (weights->doubles && isnormal(weights->doubles[index]))
        return number_float(weights->doubles[index]);
    return number_to_float(weights_get(weights, index));
}

static inline Number weights_get_as(const Weights *weights, size_t index, bool exact) {
    return exact ? weights_get(weights, index) : weights_get_float(weights, index);
}

// Takes over an array from numbers_create(), even when it fails. Clears `*fits_doubles` if some weight
// lies outside the range of a double.
bool weights_adopt(Context *context, Weights *weights, Number *numbers, bool exact, bool *fits_doubles);
void weights_clear(Weights *weights);
