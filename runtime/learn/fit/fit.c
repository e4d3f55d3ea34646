#include "runtime/learn/fit/fit.h"

#include <string.h>

#include "runtime/base/number_text.h"
#include "runtime/learn/classes/structure_machine.h"
#include "runtime/learn/fit/preconditioner.h"

// These constants steer how fast the fit goes and when it gives up; the residual proves the result whatever
// they are. They are round figures, with no derivation. Iterations are those of conjugate gradients.

// A step is idle unless it brings the residual below half of the last milestone.
enum { MAX_IDLE_STEPS = 60, MAX_IDLE_ITERATIONS = 2000 };
enum { MAX_HALVINGS = 40, MAX_ITERATIONS = 250 }; // In one step.

// The damping follows the ratio of a step's true gain to the predicted one, as in Levenberg-Marquardt.
static const double ACCEPTED_RATIO = 0.1, GOOD_RATIO = 0.75, DAMPING_RISE = 2, DAMPING_FALL = 5;
static const double WEIGHT_FOR_FIRST_DAMPING = 100, MIN_DAMPING_FOR_RESIDUAL = 1e-3;

// Updating the preconditioner costs about so many iterations, and one more for so many features in a block.
static const double UPDATE_COST = 4, FEATURES_FOR_AN_ITERATION = 64;

// Without a penalty, a class this large tends to have its optimum at infinity.
enum { MANY_FREE_PARAMETERS = 50000, MANY_PARAMETERS = 200000, MANY_CONTEXTS = 10000 };

typedef struct {
    double *parameters, *gradient;
    double loglik, objective;
} Point;

struct ProductFit {
    Structure *structure;
    Loss loss;
    Preconditioner preconditioner;
    size_t size;
    double penalty, tolerance, damping, residual;
    double total_weight, min_visits;
    double staleness;  // The products with the Hessian since the preconditioner was updated.
    size_t iterations; // Of conjugate gradients, for the last step.
    Point point, trial;
    double *step, *remainder, *direction, *product, *scratch;
    double *vectors; // The memory of all those above.
    double *rows;
    FloatVector visits; // For each row.
    FloatVector history;
};

void fit_free(ProductFit *fit) {
    if (fit == NULL)
        return;
    preconditioner_clear(&fit->preconditioner);
    loss_clear(&fit->loss);
    RELEASE_ALL(fit->vectors, fit->rows, fit->visits.items, fit->history.items, fit);
}

static bool count_visits(Context *context, ProductFit *fit) {
    for (size_t i = 0; i < fit->structure->factors.count; i++) {
        const Factor *factor = &fit->structure->factors.items[i];
        for (State state = 0; state < factor->visited; state++) {
            double visits = 0;
            FOR_EACH_STEP(step, factor, state, state + 1)
                visits += number_to_double((*step)->count);
            if (!vector_push(context, &fit->visits, visits))
                return false;
            fit->min_visits = fit->visits.count == 1 ? visits : fmin(fit->min_visits, visits);
            fit->total_weight += i == 0 ? visits : 0;
        }
    }
    return true;
}

static bool check_weights(Context *context, const Sample *words) {
    for (size_t row = 0; row < words->count; row++) {
        double weight = number_to_double(sample_weight(words, row));
        if (weight < 1e-100 || weight > 1e100) {
            fail(context, "the word %s has a weight of %s, and a fit needs weights from 1e-100 to 1e100",
                 word_brief(words->alphabet, sample_word(words, row)).text,
                 number_brief(sample_weight(words, row)).text);
            return hint(context, "scale the weights, or leave the word out");
        }
    }
    return true;
}

void fit_note_if_slow(Context *context, const ProductFit *fit) {
    const Loss *loss = &fit->loss;
    if (fit->size < (loss->keeps_zeros ? MANY_FREE_PARAMETERS : MANY_PARAMETERS) ||
        loss->tree.count < MANY_CONTEXTS)
        return;
    note(context,
         "fitting %zu parameters to %u contexts may take minutes; %smethod: \"frequency\" only counts",
         fit->size, loss->tree.count,
         loss->keeps_zeros ? "a penalty: makes it several times faster, and " : "");
}

ProductFit *fit_create(Context *context, Structure *structure, bool penalised) {
    SCOPED(ProductFit) *fit = ALLOCATE(context, 1, ProductFit);
    if (fit == NULL || !check_weights(context, structure->words) ||
        !loss_create(context, structure, !penalised, &fit->loss) ||
        !preconditioner_create(context, &fit->loss, &fit->preconditioner))
        return NULL;
    fit->structure = structure;
    fit->size = fit->loss.basis.size;
    double **vectors[] = {&fit->point.parameters, &fit->point.gradient, &fit->trial.parameters,
                          &fit->trial.gradient,   &fit->step,           &fit->remainder,
                          &fit->direction,        &fit->product,        &fit->scratch};
    fit->vectors = ALLOCATE(context, size_product(COUNT_OF(vectors), fit->size), double);
    fit->rows = ALLOCATE(context, fit->loss.basis.row_size, double);
    if (context_failed(context) || !count_visits(context, fit))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = fit->vectors + i * fit->size;
    fit->damping = fit->total_weight / WEIGHT_FOR_FIRST_DAMPING;
    return TAKE(fit);
}

// Adds the penalty's gradient at the parameters to the sum, and returns the penalty there.
static double add_penalty(const ProductFit *fit, const double *parameters, double *sum) {
    if (fit->penalty == 0)
        return 0;
    feature_basis_solve(&fit->loss.basis, memcpy(fit->scratch, parameters, fit->size * sizeof *parameters));
    add_multiple(sum, fit->penalty, fit->scratch, fit->size);
    return fit->penalty / 2 * dot_product(parameters, fit->scratch, fit->size);
}

static bool evaluate(Context *context, ProductFit *fit, Point *point) {
    double loss = 0;
    if (!loss_evaluate(context, &fit->loss, point->parameters, &loss, point->gradient))
        return false;
    point->loglik = -loss;
    point->objective = loss + add_penalty(fit, point->parameters, point->gradient);
    return true;
}

static double residual_of(const ProductFit *fit, const double *feature_gradient) {
    feature_basis_to_rows(&fit->loss.basis, feature_gradient, fit->rows);
    const double *gradient = fit->rows;
    const double *visits = fit->visits.items;
    double residual = 0;
    for (size_t i = 0; i < fit->structure->factors.count; i++) {
        const Factor *factor = &fit->structure->factors.items[i];
        for (State state = 0; state < factor->visited; state++, visits++)
            for (uint32_t event = 0; event <= view_stop(factor->view); event++, gradient++)
                residual = fabs(*gradient) > residual * *visits ? fabs(*gradient) / *visits : residual;
    }
    return residual;
}

// Conjugate gradients, until the preconditioned remainder has shrunk to a tenth, or the step promises a
// residual that is small enough.
static bool find_step(Context *context, ProductFit *fit) {
    size_t size = fit->size;
    for (size_t i = 0; i < size; i++) {
        fit->step[i] = fit->direction[i] = 0;
        fit->remainder[i] = -fit->point.gradient[i];
    }
    double goal = 0;
    double previous = INFINITY;
    for (fit->iterations = 0; fit->iterations < MAX_ITERATIONS; fit->iterations++) {
        if (!preconditioner_apply(context, &fit->preconditioner, fit->remainder, fit->product))
            return false;
        double square = dot_product(fit->remainder, fit->product, size);
        goal = fit->iterations == 0 ? square / 100 : goal;
        if (!(square > goal))
            break;
        add_multiple(fit->product, square / previous, fit->direction, size);
        memcpy(fit->direction, fit->product, size * sizeof *fit->direction);
        previous = square;
        if (!loss_hessian_product(context, &fit->loss, fit->direction, fit->product))
            return false;
        add_penalty(fit, fit->direction, fit->product);
        add_multiple(fit->product, fit->damping, fit->direction, size);
        fit->staleness++;
        double curvature = dot_product(fit->direction, fit->product, size);
        if (!(curvature > 0))
            break;
        add_multiple(fit->step, square / curvature, fit->direction, size);
        add_multiple(fit->remainder, -square / curvature, fit->product, size);
        if (fit->residual < 100 * fit->tolerance && residual_of(fit, fit->remainder) < fit->tolerance / 2)
            break;
    }
    return true;
}

// How much lower the trial is. Near the optimum rounding drowns the difference, but the slopes still tell it.
static double gain_of_trial(const ProductFit *fit, double length, double slope) {
    double gain = fit->point.objective - fit->trial.objective;
    if (!(fabs(gain) < 1e-11 * (fit->total_weight + fabs(fit->point.objective))))
        return gain;
    return -length * (slope + dot_product(fit->trial.gradient, fit->step, fit->size)) / 2;
}

// Moves along the step, as far as pays, and sets the damping by how well the quadratic model predicted that.
static bool take_step(Context *context, ProductFit *fit, bool *moved) {
    double slope = dot_product(fit->point.gradient, fit->step, fit->size);
    *moved = false;
    for (int halvings = 0; slope < 0 && halvings < MAX_HALVINGS && !*moved; halvings++) {
        double length = ldexp(1, -halvings);
        memcpy(fit->trial.parameters, fit->point.parameters, fit->size * sizeof(double));
        add_multiple(fit->trial.parameters, length, fit->step, fit->size);
        if (!evaluate(context, fit, &fit->trial))
            return false;
        double ratio = gain_of_trial(fit, length, slope) / (-length * slope / 2);
        *moved = ratio > ACCEPTED_RATIO;
        if (halvings > 0)
            fit->damping *= DAMPING_RISE;
        else if (ratio > GOOD_RATIO && fit->iterations < MAX_ITERATIONS)
            fit->damping /= DAMPING_FALL;
    }
    if (*moved) {
        Point previous = fit->point;
        fit->point = fit->trial;
        fit->trial = previous;
    }
    return true;
}

// Where the optimum lies at infinity there is next to no curvature, and an undamped step would go far beyond
// what the quadratic model can tell. So the damping falls no faster than the residual does.
static bool improve(Context *context, ProductFit *fit, bool *moved) {
    fit->damping = fmax(fit->damping, MIN_DAMPING_FOR_RESIDUAL * fit->residual * fit->min_visits);
    preconditioner_adapt(&fit->preconditioner, fit->iterations);
    // An update is bought once the iterations since the last have cost about as much.
    if (fit->staleness >= UPDATE_COST + (double)fit->preconditioner.block_size / FEATURES_FOR_AN_ITERATION) {
        fit->staleness = 0;
        if (!preconditioner_update(context, &fit->preconditioner, fit->penalty, fit->damping))
            return false;
    }
    return find_step(context, fit) && take_step(context, fit, moved);
}

bool fit_run(Context *context, ProductFit *fit, double penalty, double tolerance, FitResult *result) {
    fit->penalty = penalty;
    fit->tolerance = tolerance;
    fit->staleness = INFINITY;
    fit->history.count = 0;
    if (!evaluate(context, fit, &fit->point))
        return false;
    double milestone = INFINITY;
    size_t idle_steps = 0;
    size_t idle_iterations = 0;
    for (bool moved = true;; idle_steps++, idle_iterations += fit->iterations) {
        if (moved && !vector_push(context, &fit->history, fit->point.loglik))
            return false;
        double residual = fit->residual = residual_of(fit, fit->point.gradient);
        *result = (FitResult){fit->point.loglik, residual, fit->history,
                              residual <= tolerance ? "converged" : "no further gain"};
        if (residual < milestone) {
            milestone = residual / 2;
            idle_steps = idle_iterations = 0;
        }
        if (residual <= tolerance || !moved || idle_steps == MAX_IDLE_STEPS ||
            idle_iterations > MAX_IDLE_ITERATIONS)
            return true;
        progress(context, "fitting: step %zu, %.6f nats a symbol, residual %.1e", fit->history.count,
                 -result->loglik / fit->total_weight, residual);
        if (!improve(context, fit, &moved))
            return false;
    }
}

static bool fill_row(Context *context, const Factor *factor, State state, Row *row, const void *data) {
    const ProductFit *fit = data;
    size_t index = (size_t)(factor - fit->structure->factors.items);
    const double *logarithms = fit->rows + feature_basis_row_offset(&fit->loss.basis, index, state);
    for (uint32_t event = 0; event <= view_stop(factor->view); event++)
        if (!loss_rules_out(&fit->loss, factor, state, event) &&
            !row_add(context, row, event, number_exp(logarithms[event])))
            return false;
    return true;
}

Machine *fit_machine(Context *context, ProductFit *fit) {
    feature_basis_solve(&fit->loss.basis,
                        memcpy(fit->scratch, fit->point.parameters, fit->size * sizeof(double)));
    feature_basis_to_rows(&fit->loss.basis, fit->scratch, fit->rows);
    return structure_machine(context, fit->structure, WEIGHTS_FLOAT, fill_row, fit);
}
