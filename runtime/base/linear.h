// Sums the series x = b + Mb + M²b + ... for a sparse matrix M, by solving x = b + Mx.
//
// It takes one strongly connected component at a time, so an acyclic M costs linear time. Within one,
// unknowns with few neighbours are eliminated first. What remains goes to FLINT if it is exact, and else to
// GSL's LU or, if it is large, to GMRES.
#pragma once

#include "runtime/base/number.h"
#include "runtime/base/vector.h"

// Row i is the entries rows[i] to rows[i + 1] - 1. One that is all zeros has no rows yet.
typedef struct {
    uint32_t size;
    IndexVector rows, columns;
    VECTOR(Number) entries;
    IndexVector places; // While building: where each column was last entered.

    // If M holds probabilities: what each row lacks of 1, or with `is_transposed` each column. Borrowed, and
    // optional. A pivot is then that leak plus the row's other entries, so nothing is ever subtracted and
    // floats keep their digits however slow the chain is (Grassmann, Taksar and Heyman 1985). b must not be
    // negative.
    const Number *leaks;
    bool is_transposed;
    // The columns of b and x, which are stored a row after a row; 0 stands for 1. To sum a series with more
    // than one, M must have leaks.
    uint32_t width;
} SparseMatrix;

static inline size_t system_width(const SparseMatrix *matrix) {
    return matrix->width > 0 ? matrix->width : 1;
}

// Adds a borrowed number to an entry of the row being built.
bool sparse_matrix_add(Context *context, SparseMatrix *matrix, uint32_t column, Number entry);
bool sparse_matrix_end_row(Context *context, SparseMatrix *matrix);

#define FOR_EACH_ENTRY(entry, matrix, row)                                                                   \
    for (uint32_t entry = (matrix)->rows.items[row]; (entry) < (matrix)->rows.items[(row) + 1]; (entry)++)

// sum += M·vector.
bool sparse_matrix_apply(Context *context, const SparseMatrix *matrix, const Number *vector, Number *sum);

// The result shares the leaks, and takes no more rows.
bool sparse_matrix_transpose(Context *context, const SparseMatrix *matrix, SparseMatrix *result);

void sparse_matrix_clear(SparseMatrix *matrix);
DEFINE_SCOPED_VALUE(SparseMatrix, sparse_matrix_clear)

typedef struct {
    bool exact;             // If false, everything is rounded to floats first.
    bool known_to_converge; // Saves the test.
    double uncertainty;     // The relative error of float entries, if it is more than rounding.
    uint32_t divergent;     // After a failure: an unknown whose series diverges, or NO_INDEX.
    double amplification;   // After success in floats: what an error in M is multiplied by, if that is large.
} SeriesOptions;

// Replaces b by x. Many a series that diverges has a solution all the same (a loop of weight 2 "solves" to
// -1), so it is an error unless the powers of M tend to 0. In floats they must be proved to, with a margin
// that the errors in M cannot close.
bool sum_series(Context *context, const SparseMatrix *matrix, Number *values, SeriesOptions *options);

// Says how many digits of a sum are right, if the amplification leaves few.
void warn_of_lost_digits(Context *context, double amplification);

// Makes the exact `solution` of x = b + Mx more accurate by about a float's digits, with the residual taken
// exactly and the correction in floats. The series must be known to converge.
bool refine_series(Context *context, const SparseMatrix *matrix, const Number *b, Number *solution);

// The product of two dense matrices of exact numbers, each a row after a row. No size is 0.
typedef struct {
    size_t height, inner, width;
} ProductShape;

bool multiply_exactly(Context *context, const Number *left, const Number *right, ProductShape shape,
                      Number *product);
