// The largest singular values of a matrix and their vectors, by subspace iteration from a fixed random start
// (Halko, Martinsson and Tropp 2011). The time is the size of the matrix times the count. It can be
// interrupted: GSL gets one column at a time, and last a square matrix of about `count` rows.
#pragma once

#include "runtime/base/memory.h"

// By rows. One that is all zeros is empty.
typedef struct {
    size_t height, width;
    double *cells;
} Matrix;

bool matrix_create(Context *context, Matrix *matrix, size_t height, size_t width);
void matrix_clear(Matrix *matrix);
DEFINE_SCOPED_VALUE(Matrix, matrix_clear)

static inline double *matrix_row(const Matrix *matrix, size_t row) {
    return matrix->cells + row * matrix->width;
}

// The matrix is about left · diag(values) · rightᵀ. The values descend.
typedef struct {
    size_t count;
    double *values;
    Matrix left, right; // Each has at least `count` columns.
} Svd;

// It finds fewer than `count` values only if the matrix has fewer rows or columns.
bool truncated_svd(Context *context, const Matrix *matrix, size_t count, Svd *svd);
void svd_clear(Svd *svd);
DEFINE_SCOPED_VALUE(Svd, svd_clear)
