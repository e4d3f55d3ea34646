// The two matrix products in which Baum-Welch spends its time. Rows are `width` long, a multiple of LANES,
// and matrices are square. These are inlined so that they are compiled with their caller, and with its
// constants.
#pragma once

#include "runtime/learn/kernel.h"

// Eight sums keep the adders busy. So a narrow strip has two sets of them, for the even and the odd states.
KERNEL_PART void multiply_strip(const double *row, const double *matrix, size_t width, double *result,
                                size_t vectors) {
    Lanes sums[8];
    size_t odd = vectors <= 4 ? vectors : 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++) {
        sums[i] = row[0] * LANES_AT(matrix + i * LANES);
        if (odd)
            sums[odd + i] = row[1] * LANES_AT(matrix + width + i * LANES);
        else
            sums[i] += row[1] * LANES_AT(matrix + width + i * LANES);
    }
    for (size_t state = 2; state < width; state += 2) {
        matrix += 2 * width;
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors; i++)
            sums[i] += row[state] * LANES_AT(matrix + i * LANES);
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors; i++)
            sums[odd + i] += row[state + 1] * LANES_AT(matrix + width + i * LANES);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++) {
        if (odd)
            sums[i] += sums[odd + i];
        LANES_AT(result + i * LANES) = sums[i];
    }
}

// result = row · matrix.
KERNEL_PART void multiply_row(const double *row, const double *matrix, size_t width, double *result) {
    size_t at = 0;
    for (; at + 8 * LANES <= width; at += 8 * LANES)
        multiply_strip(row, matrix + at, width, result + at, 8);
    if (width & 4 * LANES) {
        multiply_strip(row, matrix + at, width, result + at, 4);
        at += 4 * LANES;
    }
    if (width & 2 * LANES) {
        multiply_strip(row, matrix + at, width, result + at, 2);
        at += 2 * LANES;
    }
    if (width & LANES)
        multiply_strip(row, matrix + at, width, result + at, 1);
}

// Pairs of rows, each at its offset in `lefts` and in `rights`.
typedef struct {
    const double *lefts, *rights;
    const size_t *offsets;
    size_t count;
} RowPairs;

// A tile of LANES rows stays in registers while all the pairs pass.
KERNEL_PART void add_to_tile(const double *lefts, const double *rights, RowPairs pairs, size_t width,
                             double *tile, size_t vectors) {
    Lanes sums[2 * LANES];
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors * LANES; i++)
        sums[i] = LANES_AT(tile + i / vectors * width + i % vectors * LANES);
    for (size_t pair = 0; pair < pairs.count; pair++) {
        size_t offset = pairs.offsets[pair];
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors * LANES; i++)
            sums[i] += lefts[offset + i / vectors] * LANES_AT(rights + offset + i % vectors * LANES);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors * LANES; i++)
        LANES_AT(tile + i / vectors * width + i % vectors * LANES) = sums[i];
}

// matrix += the sum of leftᵀ · right.
KERNEL_PART void add_outer_products(RowPairs pairs, size_t width, double *matrix) {
    for (size_t row = 0; row < width && !is_abandoned(); row += LANES) {
        size_t at = 0;
        for (; at + 2 * LANES <= width; at += 2 * LANES)
            add_to_tile(pairs.lefts + row, pairs.rights + at, pairs, width, matrix + row * width + at, 2);
        if (at < width)
            add_to_tile(pairs.lefts + row, pairs.rights + at, pairs, width, matrix + row * width + at, 1);
    }
}
