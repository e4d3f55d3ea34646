// Cholesky's method on a symmetric matrix that is stored as its lower triangle, a row after a row. It is
// here rather than from GSL because it must survive being nearly singular.
#pragma once

#include "runtime/base/context.h"

static inline size_t triangle_start(size_t row) {
    return row * (row + 1) / 2;
}

// In place, with the diagonal inverted. No pivot of the true matrix is below its row's floor; one that
// rounding takes there is replaced by the row's diagonal entry, so the factor is always positive definite.
bool triangle_decompose(Context *context, double *triangle, const double *floors, size_t size);

// Multiplies the vector by the inverse of the matrix that was decomposed.
void triangle_solve(const double *triangle, double *vector, size_t size);
