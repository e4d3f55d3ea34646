#include <string.h>

#include "runtime/base/simd.h"
#include "runtime/base/solvers/solvers.h"

enum { FEWEST_STEPS = 12, MOST_STEPS = 48, MOST_CYCLES = 300, MOST_CYCLES_WITHOUT_GAIN = 12 };
enum { BASIS_BYTES = 480 << 20 };

// Residuals, relative to the answer: the aims for its largest entry and for each, and what will do once
// rounding allows no better.
static const double AIM = 2e-14;
static const double AIM_FOR_EACH = 1e-13;
static const double ACCEPTABLE = 1e-11;

typedef struct {
    Context *context;
    Operator matrix;
    const double *right;
    double *solution, *scales, *spare;
    bool scaled; // The unknowns are measured in units of their own size.
    size_t step_count;
    double *basis[MOST_STEPS + 1];
    // The least-squares problem, kept triangular by Givens rotations.
    double columns[MOST_STEPS][MOST_STEPS + 1], cosines[MOST_STEPS], sines[MOST_STEPS],
        target[MOST_STEPS + 1];
} Gmres;

static void free_gmres(Gmres *gmres) {
    if (gmres == NULL)
        return;
    for (size_t i = 0; i <= MOST_STEPS; i++)
        release(gmres->basis[i]);
    release(gmres->solution);
    release(gmres->scales);
    release(gmres->spare);
    release(gmres);
}

DEFINE_SCOPED(Gmres, free_gmres)

static double normalize(double *vector, size_t size) {
    double length = sqrt(dot_product(vector, vector, size));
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
    for (size_t i = 0; i <= step; i++) {
        column[i] = dot_product(next, gmres->basis[i], size);
        add_multiple(next, -column[i], gmres->basis[i], size);
    }
    column[step + 1] = normalize(next, size);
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
    target[0] = normalize(gmres->basis[0], size);
    double goal = reduction * target[0];
    size_t steps = 0;
    while (steps < gmres->step_count && fabs(target[steps]) > goal)
        if (!extend_basis(gmres, steps++))
            return false;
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

// An unknown that is still 0 takes the smallest unit of the others.
static void choose_scales(Gmres *gmres, const double *residual) {
    double smallest = 1;
    for (size_t i = 0; i < gmres->matrix.size; i++) {
        gmres->scales[i] = fmax(fabs(gmres->solution[i]), fabs(gmres->solution[i] + residual[i]));
        if (gmres->scales[i] > 0 && gmres->scales[i] < smallest)
            smallest = gmres->scales[i];
    }
    for (size_t i = 0; i < gmres->matrix.size; i++)
        gmres->scales[i] = fmax(gmres->scales[i], fmax(smallest, 1e-290));
}

// Puts the residual, in the current units, in the first vector of the basis, and finds its relative size.
static bool measure_residual(Gmres *gmres, double *error) {
    double *residual = gmres->basis[0];
    if (!multiply(gmres, gmres->solution, residual))
        return false;
    double largest = DBL_MIN;
    for (size_t i = 0; i < gmres->matrix.size; i++) {
        residual[i] += gmres->right[i];
        largest = fabs(residual[i]) > largest ? fabs(residual[i]) : largest;
        residual[i] -= gmres->solution[i];
    }
    if (gmres->scaled)
        choose_scales(gmres, residual);
    *error = 0;
    for (size_t i = 0; i < gmres->matrix.size; i++) {
        if (gmres->scaled)
            residual[i] /= gmres->scales[i];
        if (!(fabs(residual[i]) <= *error))
            *error = isnan(residual[i]) ? INFINITY : fabs(residual[i]);
    }
    *error /= gmres->scaled ? 1 : largest;
    return true;
}

static Outcome converge(Gmres *gmres, double aim) {
    double best = INFINITY;
    double error = INFINITY;
    for (size_t cycle = 0, without_gain = 0; cycle < MOST_CYCLES; cycle++) {
        if (!measure_residual(gmres, &error))
            return FAILED;
        without_gain = error < 0.9 * best ? 0 : without_gain + 1;
        best = fmin(best, error);
        if (error <= aim || (error <= ACCEPTABLE && without_gain > 0))
            return SOLVED;
        if (without_gain > MOST_CYCLES_WITHOUT_GAIN || isinf(error))
            break;
        progress(gmres->context, "solving %zu equations: residual %.1e", gmres->matrix.size, error);
        if (!run_cycle(gmres, fmax(0.25 * aim / error, 1e-13)))
            return FAILED;
    }
    return STALLED;
}

Outcome solve_by_gmres(Context *context, Operator matrix, double *values) {
    SCOPED(Gmres) *gmres = ALLOCATE(context, 1, Gmres);
    if (gmres == NULL)
        return FAILED;
    gmres->context = context;
    gmres->matrix = matrix;
    gmres->right = values;
    gmres->step_count =
        (size_t)fmin(fmax(BASIS_BYTES / (8.0 * (double)matrix.size), FEWEST_STEPS), MOST_STEPS);
    gmres->solution = ALLOCATE(context, matrix.size, double);
    gmres->scales = ALLOCATE(context, matrix.size, double);
    gmres->spare = ALLOCATE(context, matrix.size, double);
    gmres->basis[0] = ALLOCATE(context, matrix.size, double);
    if (!gmres->solution || !gmres->scales || !gmres->spare || !gmres->basis[0])
        return FAILED;
    // The first round finds how large each unknown is, and the second gives every one of them its digits.
    Outcome outcome = converge(gmres, AIM);
    gmres->scaled = true;
    if (outcome == SOLVED && matrix.nonnegative)
        outcome = converge(gmres, AIM_FOR_EACH);
    for (size_t i = 0; outcome == SOLVED && i < matrix.size; i++)
        values[i] = fabs(gmres->solution[i]) < 1e-300 ? 0 : gmres->solution[i];
    return outcome;
}
