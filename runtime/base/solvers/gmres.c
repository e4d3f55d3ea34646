#include <string.h>

#include "runtime/base/simd/lanes.h"
#include "runtime/base/solvers/solvers.h"

enum { MIN_STEPS = 12, MAX_STEPS = 48, MAX_CYCLES = 300, MAX_CYCLES_WITHOUT_GAIN = 12 };
enum { BASIS_BYTES = 480 << 20, BLOCK = 512 };

// Residuals, relative to the answer: the aims for its largest entry and for each, and what will do once
// rounding allows no better.
static const double AIM = 2e-14;
static const double AIM_FOR_EACH = 1e-13;
static const double ACCEPTABLE = 1e-11;

typedef struct {
    Context *context;
    LinearOperator matrix;
    const double *right;
    double *solution, *scales, *spare;
    bool scaled; // The unknowns are measured in units of their own size.
    size_t step_count;
    double *basis[MAX_STEPS + 1];
    // The least-squares problem, kept triangular by Givens rotations.
    double columns[MAX_STEPS][MAX_STEPS + 1], cosines[MAX_STEPS], sines[MAX_STEPS], target[MAX_STEPS + 1];
} Gmres;

static void free_gmres(Gmres *gmres) {
    if (gmres == NULL)
        return;
    for (size_t i = 0; i <= MAX_STEPS; i++)
        release(gmres->basis[i]);
    RELEASE_ALL(gmres->solution, gmres->scales, gmres->spare, gmres);
}

DEFINE_SCOPED(Gmres, free_gmres)

// Subtracts a multiple of `known`, if there is one, and gives the dot product with `other`. Going by blocks
// reads the vector from memory once, and keeps the rounding of a long sum from spoiling the basis.
static double subtract_and_project(double *vector, double factor, const double *known, const double *other,
                                   size_t size) {
    CompensatedSum sum = {0};
    for (size_t first = 0; first < size; first += BLOCK) {
        size_t count = size - first < BLOCK ? size - first : BLOCK;
        if (known)
            add_multiple(vector + first, -factor, known + first, count);
        compensated_add(&sum, dot_product(vector + first, other + first, count));
    }
    return compensated_total(sum);
}

static double normalize(double *vector, double squares, size_t size) {
    double length = sqrt(squares);
    double factor = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < size; i++)
        vector[i] *= factor;
    return length;
}

static bool multiply(Gmres *gmres, const double *vector, double *product) {
    return gmres->matrix.apply(gmres->context, gmres->matrix.data, vector, product);
}

// product = (I - M²)·vector, in the current units. Solving with this and then multiplying by I + M takes as
// many products with M as the plain system, but half the basis, whose orthogonalisation is the larger cost.
static bool apply(Gmres *gmres, const double *vector, double *product) {
    size_t size = gmres->matrix.size;
    for (size_t i = 0; gmres->scaled && i < size; i++)
        product[i] = vector[i] * gmres->scales[i];
    if (!multiply(gmres, gmres->scaled ? product : vector, gmres->spare) ||
        !multiply(gmres, gmres->spare, product))
        return false;
    for (size_t i = 0; i < size; i++)
        product[i] = vector[i] - (gmres->scaled ? product[i] / gmres->scales[i] : product[i]);
    return true;
}

static void rotate(double *pair, double cosine, double sine) {
    double first = cosine * pair[0] + sine * pair[1];
    pair[1] = cosine * pair[1] - sine * pair[0];
    pair[0] = first;
}

static bool extend_basis(Gmres *gmres, size_t step) {
    size_t size = gmres->matrix.size;
    if (gmres->basis[step + 1] == NULL)
        gmres->basis[step + 1] = ALLOCATE(gmres->context, size, double);
    double *next = gmres->basis[step + 1];
    if (next == NULL || !apply(gmres, gmres->basis[step], next))
        return false;
    double *column = gmres->columns[step];
    column[0] = subtract_and_project(next, 0, NULL, gmres->basis[0], size);
    for (size_t i = 0; i <= step; i++) {
        column[i + 1] = subtract_and_project(next, column[i], gmres->basis[i], gmres->basis[i + 1], size);
        if (!keep_going(gmres->context))
            return false;
    }
    column[step + 1] = normalize(next, column[step + 1], size);
    for (size_t i = 0; i < step; i++)
        rotate(column + i, gmres->cosines[i], gmres->sines[i]);
    double length = hypot(column[step], column[step + 1]);
    gmres->cosines[step] = column[step] / length;
    gmres->sines[step] = column[step + 1] / length;
    gmres->target[step + 1] = 0;
    rotate(column + step, gmres->cosines[step], gmres->sines[step]);
    rotate(gmres->target + step, gmres->cosines[step], gmres->sines[step]);
    return true;
}

// Improves the solution, from the residual in the first vector of the basis, by the given factor if it can.
static bool run_cycle(Gmres *gmres, double reduction) {
    size_t size = gmres->matrix.size;
    double *target = gmres->target;
    double *residual = gmres->basis[0];
    double first = target[0] =
        normalize(residual, subtract_and_project(residual, 0, NULL, residual, size), size);
    size_t steps = 0;
    for (bool gains = true; gains && steps < gmres->step_count && fabs(target[steps]) > reduction * first;) {
        double before = fabs(target[steps]);
        if (!extend_basis(gmres, steps++))
            return false;
        // This far down, slow progress comes of rounding, which only a fresh start cures.
        gains = before > 1e-12 * first || fabs(target[steps]) < 0.5 * before;
    }
    memset(gmres->spare, 0, size * sizeof(double));
    while (steps-- > 0) {
        double coefficient = target[steps] / gmres->columns[steps][steps];
        add_multiple(target, -coefficient, gmres->columns[steps], steps);
        add_multiple(gmres->spare, coefficient, gmres->basis[steps], size);
    }
    for (size_t i = 0; gmres->scaled && i < size; i++)
        gmres->spare[i] *= gmres->scales[i];
    if (!multiply(gmres, gmres->spare, gmres->basis[0]))
        return false;
    add_multiple(gmres->spare, 1, gmres->basis[0], size);
    add_multiple(gmres->solution, 1, gmres->spare, size);
    return true;
}

// Unlike fmax, this is no library call.
static double larger(double a, double b) {
    return a > b ? a : b;
}

// An unknown that is still 0 takes the smallest unit of the others.
static void choose_scales(Gmres *gmres, const double *residual) {
    double smallest = 1;
    for (size_t i = 0; i < gmres->matrix.size; i++) {
        gmres->scales[i] = larger(fabs(gmres->solution[i]), fabs(gmres->solution[i] + residual[i]));
        if (gmres->scales[i] > 0 && gmres->scales[i] < smallest)
            smallest = gmres->scales[i];
    }
    for (size_t i = 0; i < gmres->matrix.size; i++)
        gmres->scales[i] = larger(gmres->scales[i], larger(smallest, 1e-290));
}

// The residual goes in the first vector of the basis.
static bool find_residual(Gmres *gmres) {
    double *residual = gmres->basis[0];
    if (!multiply(gmres, gmres->solution, residual))
        return false;
    for (size_t i = 0; i < gmres->matrix.size; i++)
        residual[i] = residual[i] + gmres->right[i] - gmres->solution[i];
    return true;
}

// Puts the residual in the current units, and gives its relative size.
static double measure_residual(Gmres *gmres) {
    double *residual = gmres->basis[0];
    if (gmres->scaled)
        choose_scales(gmres, residual);
    double largest = DBL_MIN;
    double error = 0;
    for (size_t i = 0; i < gmres->matrix.size; i++) {
        largest = larger(fabs(gmres->solution[i] + residual[i]), largest);
        if (gmres->scaled)
            residual[i] /= gmres->scales[i];
        if (!isfinite(residual[i]))
            return INFINITY;
        error = larger(fabs(residual[i]), error);
    }
    return gmres->scaled ? error : error / largest;
}

static SolverStatus converge(Gmres *gmres, double aim) {
    double best = INFINITY;
    for (size_t cycle = 0, without_gain = 0; cycle < MAX_CYCLES; cycle++) {
        double error = measure_residual(gmres);
        without_gain = error < 0.9 * best ? 0 : without_gain + 1;
        best = fmin(best, error);
        if (error <= aim || (error <= ACCEPTABLE && without_gain > 0))
            return SOLVED;
        if (without_gain > MAX_CYCLES_WITHOUT_GAIN || isinf(error))
            break;
        progress(gmres->context, "solving %zu equations: residual %.1e", gmres->matrix.size, error);
        if (!run_cycle(gmres, fmax(0.25 * aim / error, 2e-14)) || !find_residual(gmres))
            return SOLVER_FAILED;
    }
    return STALLED;
}

SolverStatus solve_by_gmres(Context *context, LinearOperator matrix, double *values) {
    SCOPED(Gmres) *gmres = ALLOCATE(context, 1, Gmres);
    if (gmres == NULL)
        return SOLVER_FAILED;
    gmres->context = context;
    gmres->matrix = matrix;
    gmres->right = values;
    gmres->step_count = (size_t)fmin(fmax(BASIS_BYTES / (8.0 * (double)matrix.size), MIN_STEPS), MAX_STEPS);
    gmres->solution = ALLOCATE(context, matrix.size, double);
    gmres->scales = ALLOCATE(context, matrix.size, double);
    gmres->spare = ALLOCATE(context, matrix.size, double);
    gmres->basis[0] = duplicate(context, values, matrix.size, sizeof *values);
    if (!gmres->solution || !gmres->scales || !gmres->spare || !gmres->basis[0])
        return SOLVER_FAILED;
    // The first round finds how large each unknown is, and the second gives every one of them its digits.
    SolverStatus outcome = converge(gmres, AIM);
    gmres->scaled = true;
    if (outcome == SOLVED && matrix.nonnegative)
        outcome = converge(gmres, AIM_FOR_EACH);
    for (size_t i = 0; outcome == SOLVED && i < matrix.size; i++)
        values[i] = fabs(gmres->solution[i]) < 1e-300 ? 0 : gmres->solution[i];
    return outcome;
}
