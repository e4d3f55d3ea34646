// Rows times a full matrix, which is nearly all the work of the dense kernel. The versions for different
// processors differ only in the width of their vectors, and give the same bits.
#pragma once

#include <stddef.h>

enum { ROW_BLOCK = 16, ROW_BATCH = 4 };

// The matrix has an even height, and a width that is a multiple of ROW_BLOCK. Rows lie a width apart.
typedef struct {
    const double *entries;
    size_t height, width;
} FullMatrix;

typedef struct {
    void (*one)(const double *row, const FullMatrix *matrix, double *product);
    // ROW_BATCH rows, for one reading of the matrix.
    void (*batch)(const double *rows, const FullMatrix *matrix, double *products);
} RowProducts;

RowProducts row_products_for_any_processor(void);
RowProducts row_products_for_this_processor(void);
