#include "runtime/measure/pair_matrix.h"

#include "runtime/base/rational.h"
#include "runtime/base/simd/lanes.h"
#include "runtime/base/solvers/solvers.h"
#include "runtime/measure/pair_step.h"

// With fewer pairs the sparse product is small anyway. A matrix of the most takes 160 MB.
enum { MIN_PAIRS = 400, MAX_PAIRS = 20000000 };

// A smaller sum may have underflowed on the way.
static const double MIN_TRUSTED_SUM = 1e-250;

// Whether a fair share of the arcs are a further choice for their state and symbol. If not, few pairs of
// states are likely to be reached.
static bool branches(const Automaton *model) {
    size_t choices = 0;
    for (State state = 0; state < model->state_count; state++)
        FOR_EACH_ARC(arc, model, state)
            choices += arc > model->rows[state] && model->symbols[arc] == model->symbols[arc - 1];
    return 5 * choices > model->arc_count;
}

bool pair_matrix_pays(const Automaton *a, const Automaton *b) {
    double pairs = (double)a->state_count * b->state_count;
    return pairs >= MIN_PAIRS && pairs <= MAX_PAIRS && branches(a) && branches(b);
}

bool pair_matrix_solves(const Automaton *a, const Automaton *b) {
    return a->machine.is_stochastic && b->machine.is_stochastic && a->fits_doubles && b->fits_doubles &&
           pair_matrix_pays(a, b);
}

static SolverStatus solve(Context *context, const Automaton *a, const Automaton *b, double *matrix,
                          bool nonnegative) {
    SCOPED(PairStep) step = {a, b};
    LinearOperator function = {(size_t)a->state_count * b->state_count, pair_step_apply, &step, nonnegative};
    return pair_step_prepare(context, &step) ? solve_by_gmres(context, function, matrix) : SOLVER_FAILED;
}

bool pair_matrix_inner(Context *context, const Automaton *a, const Automaton *b, Number *inner,
                       bool *solved) {
    size_t width = b->state_count;
    SCOPED_MEMORY double *matrix = ALLOCATE(context, size_product(a->state_count, width), double);
    if (matrix == NULL)
        return false;
    for (State p = 0; p < a->state_count; p++)
        add_multiple(matrix + p * width, a->final_weights.doubles[p], b->final_weights.doubles, width);
    SolverStatus outcome = solve(context, a, b, matrix, true);
    double sum = 0;
    for (uint32_t i = 0; i < a->start_count; i++)
        for (uint32_t j = 0; j < b->start_count; j++)
            sum += a->start_weights.doubles[i] * b->start_weights.doubles[j] *
                   matrix[a->starts[i] * width + b->starts[j]];
    // A sum above 1 comes of rows that sum to more than 1.
    *solved = outcome == SOLVED && sum > MIN_TRUSTED_SUM && sum <= 1;
    number_replace(inner, number_float(sum));
    return outcome != SOLVER_FAILED;
}

// Adds to `row` the row of the step's result for state p. `sum` has room for a row.
static void add_row_of_step(const Automaton *a, const Automaton *b, State p, const Number *matrix,
                            Number *sum, Number *row) {
    size_t width = b->state_count;
    for (uint32_t arc = a->rows[p]; arc < a->rows[p + 1];) {
        Symbol symbol = a->symbols[arc];
        numbers_reset(sum, width);
        for (; arc < a->rows[p + 1] && a->symbols[arc] == symbol; arc++)
            for (State q = 0; q < width; q++)
                number_add_product(&sum[q], arc_weight(a, arc), matrix[a->targets[arc] * width + q]);
        for (State q = 0; q < width; q++) {
            ArcRange range = automaton_arcs_for(b, q, symbol);
            for (uint32_t other = range.begin; other < range.end; other++)
                number_add_product(&row[q], arc_weight(b, other), sum[b->targets[other]]);
        }
    }
}

static Number weigh_pairs_by_starts(const Automaton *a, const Automaton *b, const Number *matrix) {
    Number sum = number_whole(0, a->machine.is_exact && b->machine.is_exact);
    for (uint32_t i = 0; i < a->start_count; i++) {
        for (uint32_t j = 0; j < b->start_count; j++) {
            SCOPED_NUMBER Number weight = number_multiply(start_weight(a, i), start_weight(b, j));
            number_add_product(&sum, weight, matrix[(size_t)a->starts[i] * b->state_count + b->starts[j]]);
        }
    }
    return sum;
}

// F_A·F_Bᵀ + step(X) - X, taken exactly and then rounded.
static bool find_residual(Context *context, const Automaton *a, const Automaton *b, const Number *matrix,
                          double *residual) {
    size_t width = b->state_count;
    SCOPED_NUMBERS Number *row = numbers_create(context, 2 * width);
    for (State p = 0; row && p < a->state_count; p++) {
        for (State q = 0; q < width; q++) {
            number_replace(&row[q], number_negate(matrix[p * width + q]));
            number_add_product(&row[q], final_weight(a, p), final_weight(b, q));
        }
        add_row_of_step(a, b, p, matrix, row + width, row);
        for (State q = 0; q < width; q++)
            residual[p * width + q] = number_to_double(row[q]);
        if (!keep_going(context))
            return false;
    }
    return row != NULL;
}

bool pair_matrix_refine(Context *context, const Automaton *a, const Automaton *b, Number *matrix,
                        Number *inner) {
    size_t size = (size_t)a->state_count * b->state_count;
    SCOPED_MEMORY double *correction = ALLOCATE(context, size, double);
    if (correction == NULL || !find_residual(context, a, b, matrix, correction))
        return false;
    if (solve(context, a, b, correction, false) != SOLVED)
        return fail_limit(context, "the sum over all words does not settle in floats");
    for (size_t i = 0; i < size; i++) {
        SCOPED_NUMBER Number change = number_true_value(number_float(correction[i]));
        number_increase(&matrix[i], change);
    }
    number_replace(inner, weigh_pairs_by_starts(a, b, matrix));
    return keep_going(context);
}

bool pair_matrix_inner_at_length(Context *context, const Automaton *a, const Automaton *b, size_t length,
                                 Number *inner) {
    size_t width = b->state_count;
    SCOPED_NUMBERS Number *matrix = numbers_create(context, size_product(a->state_count, width));
    SCOPED_NUMBERS Number *sum = numbers_create(context, width);
    if (matrix == NULL || sum == NULL)
        return false;
    for (State p = 0; p < a->state_count; p++)
        for (State q = 0; q < width; q++)
            matrix[p * width + q] = number_multiply(final_weight(a, p), final_weight(b, q));
    for (size_t done = 0; done < length; done++) {
        SCOPED_NUMBERS Number *shorter = TAKE(matrix);
        matrix = numbers_create(context, size_product(a->state_count, width));
        for (State p = 0; matrix && p < a->state_count && keep_going(context); p++)
            add_row_of_step(a, b, p, shorter, sum, matrix + p * width);
        if (matrix == NULL || context_failed(context) ||
            !check_exact_growth(context, number_bits(matrix[0]), done, length,
                                2.0 * GCD_COST * a->arc_count * (double)width))
            return false;
        progress(context, "length %zu of %zu", done + 1, length);
    }
    number_replace(inner, weigh_pairs_by_starts(a, b, matrix));
    return keep_going(context);
}
