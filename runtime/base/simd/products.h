// Products with square matrices of doubles, which are nearly all the work of the dense kernel. Rows lie a
// width apart, and the width is a multiple of LANES.
#pragma once

#include "runtime/base/simd/lanes.h"

enum { ROW_BATCH = 4, MAX_LANES = 8 };

// Pairs of rows, each at its offset in `lefts` and in `rights`.
typedef struct {
    const double *lefts, *rights;
    const size_t *offsets;
    size_t count;
} RowPairs;

typedef struct {
    void (*row)(const double *row, const double *matrix, size_t width, double *product);
    // ROW_BATCH rows, for one reading of the matrix.
    void (*batch)(const double *rows, const double *matrix, size_t width, double *products);
    // Adds each leftᵀ · right to the matrix. It gives up on Ctrl-C or a timeout.
    void (*add_outer)(RowPairs pairs, size_t width, double *matrix);
} MatrixProducts;

// The version with the widest vectors that this processor has, up to so many doubles. That for 2 is plain
// code for any processor.
const MatrixProducts *matrix_products(size_t max_lanes);

// The same as `products->row`. A narrow row takes less time than a call, so it is done in place.
KERNEL_PART void multiply_row(const MatrixProducts *products, const double *row, const double *matrix,
                              size_t width, double *product) {
    if (width > 2 * LANES) {
        products->row(row, matrix, width, product);
        return;
    }
#pragma GCC unroll 2
    for (size_t column = 0; column < width; column += LANES) {
        Lanes sums[2] = {row[0] * LANES_AT(matrix + column), row[1] * LANES_AT(matrix + width + column)};
#pragma GCC unroll 6
        for (size_t i = 2; i < width; i++)
            sums[i % 2] += row[i] * LANES_AT(matrix + i * width + column);
        LANES_AT(product + column) = sums[0] + sums[1];
    }
}
