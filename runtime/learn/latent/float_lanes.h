// Vectors of floats, for the kernels of the learners that can do with single precision.
#pragma once

#include "runtime/learn/kernel.h"

enum { FLOAT_LANES = 8 };

typedef float Floats
    __attribute__((vector_size(FLOAT_LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef float HalfFloats
    __attribute__((vector_size(FLOAT_LANES / 2 * sizeof(float)), aligned(sizeof(float)), may_alias));

#define FLOATS_AT(address) (*(Floats *)(address))

KERNEL_PART float sum_floats(const Floats *lanes) {
    HalfFloats half = __builtin_shufflevector(*lanes, *lanes, 0, 1, 2, 3) +
                      __builtin_shufflevector(*lanes, *lanes, 4, 5, 6, 7);
    return (half[0] + half[2]) + (half[1] + half[3]);
}

// In these two the width is a multiple of FLOAT_LANES.
KERNEL_PART float dot_floats(const float *a, const float *b, size_t width) {
    Floats sum = {0};
    for (size_t at = 0; at < width; at += FLOAT_LANES)
        sum += FLOATS_AT(a + at) * FLOATS_AT(b + at);
    return sum_floats(&sum);
}

KERNEL_PART void add_floats(float *sums, float factor, const float *terms, size_t width) {
    for (size_t at = 0; at < width; at += FLOAT_LANES)
        FLOATS_AT(sums + at) += factor * FLOATS_AT(terms + at);
}
