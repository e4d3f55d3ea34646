// Solving in doubles: GSL's LU for a small system, GMRES for a large one.

#include <string.h>

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_permute_double.h>

#include "runtime/base/rational.h"
#include "runtime/base/simd/lanes.h"
#include "runtime/base/solvers/solvers.h"

enum { MAX_FOR_LU_FIRST = 200, MAX_FOR_LU = 1200, MAX_FOR_EIGENVALUES = 300, MAX_FOR_WIDE_FLOATS = 500 };

// GSL cannot be interrupted, and takes under a tenth of a second on these.
enum { MAX_FOR_LU_IN_PLACE = 500, MAX_FOR_EIGENVALUES_IN_PLACE = 150 };

// An answer this many times its right side is rounding noise: the system is singular.
static const double MAX_AMPLIFICATION = 0.25 / DBL_EPSILON;

static const double LARGEST_EIGENVALUE = 1 - 1e-9;

// The transpose of factor * M + diagonal * I.
static double *dense_copy(Context *context, const SparseMatrix *matrix, double factor, double diagonal) {
    size_t size = matrix->size;
    double *dense = ALLOCATE(context, size_product(size, size), double);
    for (uint32_t row = 0; dense && row < size; row++) {
        FOR_EACH_ENTRY(entry, matrix, row)
            dense[matrix->columns.items[entry] * size + row] =
                factor * number_to_double(matrix->entries.items[entry]);
        dense[row * size + row] += diagonal;
    }
    return dense;
}

// It factors the transpose, whose columns dominate their diagonal in a PFA. No rows are then swapped and
// nothing cancels, so that even the smallest entries of the answer are accurate. A pivot of 0 leaves an
// answer that is not finite.
static SolverStatus solve_by_lu(Context *context, const SparseMatrix *matrix, double *values) {
    enum { SPARE_PIVOTS = 1024 };
    size_t size = matrix->size;
    SCOPED_MEMORY double *dense = dense_copy(context, matrix, -1, 1);
    SCOPED_MEMORY size_t *order = ALLOCATE(context, size, size_t);
    // GSL allocates its pivots and does not check, so room for them is found first.
    release(ALLOCATE(context, size + SPARE_PIVOTS, unsigned));
    if (context_failed(context))
        return SOLVER_FAILED;
    gsl_matrix factors = gsl_matrix_view_array(dense, size, size).matrix;
    gsl_vector solution = gsl_vector_view_array(values, size).vector;
    int sign = 0;
    gsl_linalg_LU_decomp(&factors, &(gsl_permutation){size, order}, &sign);
    gsl_blas_dtrsv(CblasUpper, CblasTrans, CblasNonUnit, &factors, &solution);
    gsl_blas_dtrsv(CblasLower, CblasTrans, CblasUnit, &factors, &solution);
    gsl_permute_inverse(order, values, 1, size);
    return SOLVED;
}

typedef struct {
    const SparseMatrix *matrix;
    const double *entries;
} RoundedMatrix;

static bool apply(Context *context, void *data, const double *vector, double *product) {
    const RoundedMatrix *rounded = data;
    for (uint32_t row = 0; row < rounded->matrix->size; row++) {
        double sum = 0;
        FOR_EACH_ENTRY(entry, rounded->matrix, row)
            sum += rounded->entries[entry] * vector[rounded->matrix->columns.items[entry]];
        product[row] = sum;
    }
    return keep_going(context);
}

static double *rounded_entries(Context *context, const SparseMatrix *matrix) {
    double *entries = ALLOCATE(context, matrix->entries.count, double);
    for (size_t i = 0; entries && i < matrix->entries.count; i++)
        entries[i] = number_to_double(matrix->entries.items[i]);
    return entries;
}

static SolverStatus solve_iteratively(Context *context, const SparseMatrix *matrix, double *values) {
    SCOPED_MEMORY double *entries = rounded_entries(context, matrix);
    if (entries == NULL)
        return SOLVER_FAILED;
    LinearOperator function = {matrix->size, apply, &(RoundedMatrix){matrix, entries}, .nonnegative = true};
    for (size_t i = 0; i < matrix->entries.count; i++)
        function.nonnegative &= entries[i] >= 0;
    for (size_t i = 0; i < matrix->size; i++)
        function.nonnegative &= values[i] >= 0;
    return solve_by_gmres(context, function, values);
}

static int64_t largest_exponent(const Number *values, size_t count) {
    int64_t largest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t exponent = 0;
        if (float_split(number_to_float(values[i]), &exponent) != 0 && exponent > largest)
            largest = exponent;
    }
    return largest == INT64_MIN ? 0 : largest;
}

// Leaves the values as they are unless it solves the system.
static SolverStatus solve_in_doubles(Context *context, const SparseMatrix *matrix, Number *values,
                                     SolverStatus (*solve)(Context *, const SparseMatrix *, double *)) {
    SCOPED_MEMORY double *scaled = ALLOCATE(context, matrix->size, double);
    if (scaled == NULL)
        return SOLVER_FAILED;
    int64_t exponent = largest_exponent(values, matrix->size);
    for (uint32_t i = 0; i < matrix->size; i++)
        scaled[i] = number_to_double(number_multiply(values[i], number_wide(1, -exponent)));
    SolverStatus outcome = solve(context, matrix, scaled);
    for (uint32_t i = 0; outcome == SOLVED && i < matrix->size; i++)
        outcome = fabs(scaled[i]) < MAX_AMPLIFICATION ? SOLVED : UNSOLVABLE;
    for (uint32_t i = 0; outcome == SOLVED && i < matrix->size; i++)
        number_replace(&values[i], number_wide(scaled[i], exponent));
    return outcome;
}

static SolverStatus solve_densely(Context *context, const SparseMatrix *matrix, Number *values) {
    return solve_in_doubles(context, matrix, values, solve_by_lu);
}

SolverStatus solve_in_floats(Context *context, const SparseMatrix *matrix, Number *values) {
    SolverStatus outcome = matrix->size > MAX_FOR_LU_FIRST
                               ? solve_in_doubles(context, matrix, values, solve_iteratively)
                               : STALLED;
    if (outcome != STALLED || matrix->size > MAX_FOR_LU)
        return outcome;
    return matrix->size > MAX_FOR_LU_IN_PLACE ? solve_in_child(context, solve_densely, matrix, values)
                                              : solve_densely(context, matrix, values);
}

// Every entry of the answer is positive, so one that is tiny beside the largest may have underflowed.
static bool may_have_underflowed(const Number *values, size_t count) {
    Number min_trusted = number_wide(1e-270, largest_exponent(values, count));
    for (size_t i = 0; i < count; i++)
        if (number_sign(values[i]) >= 0 && number_compare(values[i], min_trusted) < 0)
            return true;
    return false;
}

// With weights above 1, a huge answer need not be the noise of a singular system.
static bool may_have_overflowed(const SparseMatrix *matrix) {
    for (size_t i = 0; i < matrix->entries.count; i++)
        if (number_to_double(matrix->entries.items[i]) > 1)
            return true;
    return false;
}

SolverStatus solve_positive_floats(Context *context, const SparseMatrix *matrix, Number *values) {
    if (matrix->size > MAX_FOR_WIDE_FLOATS)
        return solve_in_floats(context, matrix, values);
    SCOPED_MEMORY Number *right = duplicate(context, values, matrix->size, sizeof *values);
    SolverStatus outcome = right ? solve_in_floats(context, matrix, values) : SOLVER_FAILED;
    if (outcome == SOLVER_FAILED ||
        !(outcome == SOLVED ? may_have_underflowed(values, matrix->size) : may_have_overflowed(matrix)))
        return outcome;
    memcpy(values, right, matrix->size * sizeof *values);
    return solve_by_elimination(context, matrix, values, NULL);
}

// No eigenvalue is larger than the largest sum of sizes in a row.
static bool rows_contract(const SparseMatrix *matrix, double limit) {
    for (uint32_t row = 0; row < matrix->size; row++) {
        double sum = 0;
        FOR_EACH_ENTRY(entry, matrix, row)
            sum += fabs(number_to_double(matrix->entries.items[entry]));
        if (!(sum < limit))
            return false;
    }
    return true;
}

// A random vector has a part along every eigenvector, so the powers of M shrink it away just when they
// tend to 0.
static SolverStatus test_by_powers(Context *context, const SparseMatrix *matrix) {
    enum { MAX_STEPS = 20000 };
    SCOPED_MEMORY double *entries = rounded_entries(context, matrix);
    SCOPED_MEMORY double *vectors = ALLOCATE(context, 2 * (size_t)matrix->size, double);
    if (entries == NULL || vectors == NULL)
        return SOLVER_FAILED;
    Random random = random_stream(0, 0);
    for (uint32_t i = 0; i < matrix->size; i++)
        vectors[i] = random_uniform(&random) - 0.5;
    for (size_t step = 0; step < MAX_STEPS; step++) {
        double *product = vectors + (step + 1) % 2 * matrix->size;
        if (!apply(context, &(RoundedMatrix){matrix, entries}, vectors + step % 2 * matrix->size, product))
            return SOLVER_FAILED;
        double length = sqrt(dot_product(product, product, matrix->size));
        if (length < 1e-12 || !(length < 1e100))
            return length < 1 ? SOLVED : UNSOLVABLE;
    }
    return STALLED;
}

static SolverStatus test_densely(Context *context, const SparseMatrix *matrix, Number *no_values) {
    (void)no_values;
    size_t size = matrix->size;
    SCOPED_MEMORY double *dense = dense_copy(context, matrix, 1, 0);
    SCOPED_MEMORY double *parts = ALLOCATE(context, 2 * size, double);
    gsl_eigen_nonsymm_workspace *workspace = dense && parts ? gsl_eigen_nonsymm_alloc(size) : NULL;
    if (workspace == NULL) {
        fail_out_of_memory(context);
        return SOLVER_FAILED;
    }
    gsl_matrix square = gsl_matrix_view_array(dense, size, size).matrix;
    gsl_vector_complex eigenvalues = gsl_vector_complex_view_array(parts, size).vector;
    gsl_eigen_nonsymm_params(0, 1, workspace); // No Schur form, and balance the matrix first.
    int failure = gsl_eigen_nonsymm(&square, &eigenvalues, workspace);
    gsl_eigen_nonsymm_free(workspace);
    if (failure)
        return test_by_powers(context, matrix);
    for (size_t i = 0; i < size; i++)
        if (!(hypot(parts[2 * i], parts[2 * i + 1]) < LARGEST_EIGENVALUE))
            return UNSOLVABLE;
    return SOLVED;
}

SolverStatus test_eigenvalues(Context *context, const SparseMatrix *matrix) {
    if (rows_contract(matrix, LARGEST_EIGENVALUE))
        return SOLVED;
    // Balancing would never end on a row or a column whose sum overflows.
    if (!rows_contract(matrix, DBL_MAX / matrix->size))
        return UNSOLVABLE;
    if (matrix->size > MAX_FOR_EIGENVALUES)
        return test_by_powers(context, matrix);
    return matrix->size > MAX_FOR_EIGENVALUES_IN_PLACE ? solve_in_child(context, test_densely, matrix, NULL)
                                                       : test_densely(context, matrix, NULL);
}
