// Vectors of doubles.
#pragma once

#include "runtime/base/simd/kernel.h"

enum { LANES = 4 };

typedef double Lanes LANES_OF(double, LANES);

#define LANES_AT(address) (*(Lanes *)(address))

// What comparing two Lanes gives: all ones where the comparison holds.
typedef int64_t LaneFlags __attribute__((vector_size(sizeof(Lanes))));
typedef uint64_t LaneBits __attribute__((vector_size(sizeof(Lanes))));

#define FOR_EACH_VECTOR(at, width) _Pragma("GCC unroll 4") for (size_t at = 0; (at) < (width); (at) += LANES)

// Calls a KERNEL_PART with the width first. With a constant for that, a narrow row stays in registers.
#define WITH_WIDTH(width, kernel, ...)                                                                       \
    ((width) == 4    ? kernel(4, __VA_ARGS__)                                                                \
     : (width) == 8  ? kernel(8, __VA_ARGS__)                                                                \
     : (width) == 16 ? kernel(16, __VA_ARGS__)                                                               \
                     : kernel(width, __VA_ARGS__))

KERNEL_PART double sum_lanes(const Lanes *lanes) {
    return ((*lanes)[0] + (*lanes)[2]) + ((*lanes)[1] + (*lanes)[3]);
}

KERNEL_PART bool any_lane(const LaneFlags *flags) {
    return ((*flags)[0] | (*flags)[1] | (*flags)[2] | (*flags)[3]) != 0;
}

// Writes the columns of a square of LANES vectors as rows that lie `stride` apart.
KERNEL_PART void store_transposed(const Lanes *square, double *rows, size_t stride) {
    Lanes even_above = __builtin_shufflevector(square[0], square[1], 0, 4, 2, 6);
    Lanes odd_above = __builtin_shufflevector(square[0], square[1], 1, 5, 3, 7);
    Lanes even_below = __builtin_shufflevector(square[2], square[3], 0, 4, 2, 6);
    Lanes odd_below = __builtin_shufflevector(square[2], square[3], 1, 5, 3, 7);
    LANES_AT(rows) = __builtin_shufflevector(even_above, even_below, 0, 1, 4, 5);
    LANES_AT(rows + stride) = __builtin_shufflevector(odd_above, odd_below, 0, 1, 4, 5);
    LANES_AT(rows + 2 * stride) = __builtin_shufflevector(even_above, even_below, 2, 3, 6, 7);
    LANES_AT(rows + 3 * stride) = __builtin_shufflevector(odd_above, odd_below, 2, 3, 6, 7);
}

double dot_product(const double *a, const double *b, size_t count);

// sum += factor * term.
void add_multiple(double *sum, double factor, const double *term, size_t count);
