// The ways to solve x = b + Mx on one strongly connected component. Each replaces b by x.
#pragma once

#include "runtime/base/linear.h"

typedef enum {
    SOLVED,
    UNSOLVABLE,    // Singular, or shown to diverge.
    STALLED,       // An iteration that is getting nowhere.
    SOLVER_FAILED, // The error is in the context.
} SolverStatus;

typedef SolverStatus (*Solver)(Context *context, const SparseMatrix *matrix, Number *values);

// Steps on the rows of b, which have `width` numbers each.
static inline void add_to_row(Number *values, size_t width, size_t row, Number factor, size_t other) {
    for (size_t i = 0; i < width; i++)
        if (!number_is_zero(values[other * width + i]))
            number_add_product(&values[row * width + i], factor, values[other * width + i]);
}

static inline void divide_row(Number *values, size_t width, size_t row, Number divisor) {
    for (size_t i = row * width; i < (row + 1) * width; i++)
        number_replace(&values[i], number_divide(values[i], divisor));
}

static inline void move_row(Number *to, size_t to_row, Number *from, size_t from_row, size_t width) {
    for (size_t i = 0; i < width; i++)
        to[to_row * width + i] = number_take(&from[from_row * width + i]);
}

// Where neither M nor b has a negative entry, and b is one column that is not 0. It proves convergence too.
SolverStatus solve_nonnegative(Context *context, const SparseMatrix *matrix, Number *values,
                               SeriesOptions *options);

// In floats, for a matrix that has leaks.
SolverStatus solve_with_leaks(Context *context, const SparseMatrix *matrix, Number *values);

// For a matrix with no negative entry: eliminates the unknowns that have few neighbours, which solves chains
// and rings in linear time, and hands the rest to another solver. If that is NULL, it eliminates them all.
SolverStatus solve_by_elimination(Context *context, const SparseMatrix *matrix, Number *values,
                                  Solver solve_rest);

// Runs a solver that cannot be interrupted, and can fail only for lack of memory, so that it can be stopped.
// The values may be NULL.
SolverStatus solve_in_child(Context *context, Solver solver, const SparseMatrix *matrix, Number *values);

SolverStatus solve_exactly(Context *context, const SparseMatrix *matrix, Number *values);
SolverStatus solve_in_floats(Context *context, const SparseMatrix *matrix, Number *values);

// The same where neither M nor b has a negative entry. Up to a few hundred unknowns, it is right even if the
// numbers span more than a double can hold.
SolverStatus solve_positive_floats(Context *context, const SparseMatrix *matrix, Number *values);

// SOLVED if every eigenvalue lies inside the unit circle by more than rounding.
SolverStatus test_eigenvalues(Context *context, const SparseMatrix *matrix);

// M as a function: product = M·vector.
typedef struct {
    size_t size;
    bool (*apply)(Context *context, void *data, const double *vector, double *product);
    void *data;
    // With no negative number in M or b, each entry of x is made accurate, however small beside the others.
    bool nonnegative;
} LinearOperator;

// Restarted GMRES (Saad and Schultz 1986), until the residual is at the level of rounding.
SolverStatus solve_by_gmres(Context *context, LinearOperator matrix, double *values);
