// Vectors of floats, for the kernels of the learners that can do with single precision.
#pragma once

#include <math.h>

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

typedef int32_t FloatBits LANES_OF(int32_t, FLOAT_LANES);

// These two are good to about 1e-6, and unlike the library's are the same everywhere. A logarithm is taken of
// a normal positive number, as that of a power of 2 plus a series in (m - 1)/(m + 1), with m near 1.
KERNEL_PART void take_logarithms(Floats *values) {
    FloatBits exponent = ((FloatBits)*values - 0x3F3504F3) >> 23; // Those are the bits of √½.
    Floats mantissa = (Floats)((FloatBits)*values - exponent * (1 << 23));
    Floats ratio = (mantissa - 1) / (mantissa + 1);
    Floats square = ratio * ratio;
    *values = __builtin_convertvector(exponent, Floats) * (float)M_LN2 +
              ratio * (2 + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7))));
}

// Of numbers that are at most 0. One below `least`, which is above -87, is raised to that.
KERNEL_PART void take_exponentials(Floats *values, float least) {
    FloatBits is_within = *values > least;
    Floats x = (Floats)(((FloatBits)*values & is_within) | ((FloatBits)((Floats){0} + least) & ~is_within));
    FloatBits exponent = __builtin_convertvector(x * (float)M_LOG2E - 0.5F, FloatBits);
    x -= __builtin_convertvector(exponent, Floats) * (float)M_LN2;
    *values =
        (Floats)((exponent + 127) << 23) *
        (1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120 + x * (1.0F / 720)))))));
}

// A square root is correctly rounded, so both ways give the same bits.
KERNEL_PART void take_square_roots(Floats *values) {
#ifdef HAS_WIDE_VECTORS
    HalfFloats low = __builtin_ia32_sqrtps(__builtin_shufflevector(*values, *values, 0, 1, 2, 3));
    HalfFloats high = __builtin_ia32_sqrtps(__builtin_shufflevector(*values, *values, 4, 5, 6, 7));
    *values = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
    for (size_t lane = 0; lane < FLOAT_LANES; lane++)
        (*values)[lane] = __builtin_sqrtf((*values)[lane]);
#endif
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
