// A row times a square matrix, whose width is a multiple of LANES. It is inlined so that it is compiled with
// its caller, and with its constants.
#pragma once

#include "runtime/infer/row_product.h"
#include "runtime/learn/kernel.h"

// The even and the odd states are summed apart, so that no addition waits for the one before it.
KERNEL_PART void multiply_strip(const double *row, const double *matrix, size_t width, double *result,
                                size_t vectors) {
    Lanes even[4];
    Lanes odd[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++) {
        even[i] = row[0] * LANES_AT(matrix + i * LANES);
        odd[i] = row[1] * LANES_AT(matrix + width + i * LANES);
    }
    for (size_t state = 2; state < width; state += 2) {
#pragma GCC unroll 4
        for (size_t i = 0; i < vectors; i++) {
            even[i] += row[state] * LANES_AT(matrix + state * width + i * LANES);
            odd[i] += row[state + 1] * LANES_AT(matrix + (state + 1) * width + i * LANES);
        }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++)
        LANES_AT(result + i * LANES) = even[i] + odd[i];
}

// The widest vectors of the processor serve the widths that they fit.
KERNEL_PART void multiply_row(const RowProducts *products, const double *row, const double *matrix,
                              size_t width, double *result) {
    if (width % ROW_BLOCK == 0) {
        products->one(row, &(FullMatrix){matrix, width, width}, result);
        return;
    }
    size_t at = 0;
    for (; at + 4 * LANES <= width; at += 4 * LANES)
        multiply_strip(row, matrix + at, width, result + at, 4);
    if (width & 2 * LANES) {
        multiply_strip(row, matrix + at, width, result + at, 2);
        at += 2 * LANES;
    }
    if (width & LANES)
        multiply_strip(row, matrix + at, width, result + at, 1);
}
