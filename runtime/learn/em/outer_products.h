// Sums of outer products, which turn forward and backward rows into counts. The versions for different
// processors differ only in the width of their vectors, and give the same bits.
#pragma once

#include <stddef.h>

// Pairs of rows, each at its offset in `lefts` and in `rights`.
typedef struct {
    const double *lefts, *rights;
    const size_t *offsets;
    size_t count;
} RowPairs;

// Adds each leftᵀ · right to a square matrix, whose width is a multiple of LANES. It gives up on Ctrl-C or a
// timeout.
void add_outer_products(RowPairs pairs, size_t width, double *matrix);
