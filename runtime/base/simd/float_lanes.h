// Vectors of floats, for the kernels of the learners that can do with single precision.
#pragma once

#include "runtime/base/simd/kernel.h"

enum { FLOAT_LANES = 8 };

typedef float Floats LANES_OF(float, FLOAT_LANES);
typedef float HalfFloats LANES_OF(float, FLOAT_LANES / 2);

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

// A bit for each of the first `count` values, at most 64, that is above the limit.
KERNEL_PART uint64_t bits_above(const float *values, size_t count, float limit) {
    uint64_t bits = 0;
#ifdef HAS_WIDE_VECTORS
    for (size_t at = 0; at < count; at += FLOAT_LANES) {
        const HalfFloats *halves = (const HalfFloats *)(values + at);
        int low = __builtin_ia32_movmskps((HalfFloats)(halves[0] > limit));
        int high = __builtin_ia32_movmskps((HalfFloats)(halves[1] > limit));
        bits |= (uint64_t)(low | high << 4) << at;
    }
#else
    for (size_t at = 0; at < count; at++)
        bits |= (uint64_t)(values[at] > limit) << at;
#endif
    return bits;
}
