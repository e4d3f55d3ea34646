#include "runtime/base/linear.h"

#include "runtime/base/components.h"
#include "runtime/base/rational.h"
#include "runtime/base/solvers/solvers.h"

void sparse_matrix_clear(SparseMatrix *matrix) {
    numbers_reset(matrix->entries.items, matrix->entries.count);
    RELEASE_ALL(matrix->entries.items, matrix->rows.items, matrix->columns.items, matrix->places.items);
    *matrix = (SparseMatrix){0};
}

static bool start_rows(Context *context, SparseMatrix *matrix) {
    return matrix->rows.count > 0 || vector_push(context, &matrix->rows, 0);
}

// For a column that the row does not have yet.
static bool append_entry(Context *context, SparseMatrix *matrix, uint32_t column, Number entry) {
    return vector_push(context, &matrix->columns, column) &&
           vector_push(context, &matrix->entries, number_copy(entry));
}

bool sparse_matrix_add(Context *context, SparseMatrix *matrix, uint32_t column, Number entry) {
    if (!start_rows(context, matrix))
        return false;
    while (matrix->places.count <= column)
        if (!vector_push(context, &matrix->places, NO_INDEX))
            return false;
    uint32_t *place = &matrix->places.items[column];
    if (*place != NO_INDEX && *place >= matrix->rows.items[matrix->size]) {
        number_increase(&matrix->entries.items[*place], entry);
        return true;
    }
    *place = (uint32_t)matrix->columns.count;
    return append_entry(context, matrix, column, entry);
}

bool sparse_matrix_end_row(Context *context, SparseMatrix *matrix) {
    if (!start_rows(context, matrix) || !vector_push(context, &matrix->rows, (uint32_t)matrix->columns.count))
        return false;
    matrix->size++;
    return keep_going(context);
}

bool sparse_matrix_apply(Context *context, const SparseMatrix *matrix, const Number *vector, Number *sum) {
    for (uint32_t row = 0; row < matrix->size; row++) {
        FOR_EACH_ENTRY(entry, matrix, row)
            number_add_product(&sum[row], matrix->entries.items[entry], vector[matrix->columns.items[entry]]);
        if (!keep_going(context))
            return false;
    }
    return true;
}

bool sparse_matrix_transpose(Context *context, const SparseMatrix *matrix, SparseMatrix *result) {
    size_t count = matrix->entries.count;
    uint32_t *starts = ALLOCATE(context, (size_t)matrix->size + 2, uint32_t);
    *result = (SparseMatrix){matrix->size,
                             {starts},
                             {ALLOCATE(context, count, uint32_t)},
                             {ALLOCATE(context, count, Number)},
                             .leaks = matrix->leaks,
                             !matrix->is_transposed,
                             matrix->width};
    if (!starts || !result->columns.items || !result->entries.items)
        return false;
    result->columns.count = result->entries.count = count;
    for (size_t entry = 0; entry < count; entry++)
        starts[matrix->columns.items[entry] + 2]++;
    for (uint32_t row = 0; row < matrix->size; row++)
        starts[row + 2] += starts[row + 1];
    for (uint32_t row = 0; row < matrix->size; row++)
        FOR_EACH_ENTRY(entry, matrix, row) {
            uint32_t place = starts[matrix->columns.items[entry] + 1]++;
            result->columns.items[place] = row;
            result->entries.items[place] = number_copy(matrix->entries.items[entry]);
        }
    return keep_going(context);
}

static bool any_negative(const Number *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (number_sign(numbers[i]) < 0)
            return true;
    return false;
}

static bool all_zero(const Number *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!number_is_zero(numbers[i]))
            return false;
    return true;
}

// The largest ratio of an entry to that of the positive vector. Entries that a solver may have let underflow
// are passed over.
static double largest_ratio(const Number *entries, const Number *vector, size_t count) {
    Number least = number_float(0);
    for (size_t i = 0; i < count; i++)
        least = number_compare(vector[i], least) > 0 ? vector[i] : least;
    number_scale(&least, number_float(1e-270));
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        if (number_compare(vector[i], least) > 0)
            largest = fmax(largest, number_to_double(number_divide(entries[i], vector[i])));
    return largest;
}

// Applies M to the positive vector until every entry has shrunk by the share that is wanted, or that many
// times, and gives the share. If it is positive, the powers of M tend to 0 (Collatz and Wielandt).
static bool find_shrinkage(Context *context, const SparseMatrix *matrix, const Number *vector, int steps,
                           double wanted, double *share) {
    SCOPED_NUMBERS Number *power = NULL;
    for (*share = 0; steps-- > 0 && *share < wanted;) {
        SCOPED_NUMBERS Number *previous = TAKE(power);
        power = numbers_create(context, matrix->size);
        if (power == NULL || !sparse_matrix_apply(context, matrix, previous ? previous : vector, power))
            return false;
        *share = 1 - largest_ratio(power, vector, matrix->size);
    }
    return true;
}

// Rounding can turn cycles that weigh 1 into ones that weigh a little less, and their sum into a huge number.
// Mostly the solution itself soon shrinks under M. If not, the solution for that as a right side shrinks in
// one step, by about as much as the largest eigenvalue falls short of 1.
static SolverStatus prove_convergence(Context *context, const SparseMatrix *matrix, const Number *solution,
                                      SeriesOptions *options) {
    enum { MAX_TRIAL_STEPS = 16 };
    // The first leaves nine digits of the answer right. The second is some hundred roundings.
    static const double AMPLE_MARGIN = 1e-6;
    static const double MIN_MARGIN = 5e-14;
    double margin = 0;
    double ample = AMPLE_MARGIN + MAX_TRIAL_STEPS * options->uncertainty;
    if (!find_shrinkage(context, matrix, solution, MAX_TRIAL_STEPS, ample, &margin))
        return SOLVER_FAILED;
    if (margin >= ample)
        return SOLVED;
    SCOPED_MEMORY Number *steps = duplicate(context, solution, matrix->size, sizeof *solution);
    SolverStatus outcome =
        steps ? solve_by_elimination(context, matrix, steps, solve_positive_floats) : SOLVER_FAILED;
    if (outcome != SOLVED || !find_shrinkage(context, matrix, steps, 1, 1, &margin))
        return outcome == SOLVED ? SOLVER_FAILED : outcome;
    if (any_negative(steps, matrix->size) || !(margin > MIN_MARGIN + options->uncertainty))
        return UNSOLVABLE;
    options->amplification = fmax(options->amplification, 1 / margin);
    return SOLVED;
}

// For an irreducible M with no negative entry and b >= 0, b != 0, the series converges just when the
// solution has no negative entry (Perron and Frobenius).
SolverStatus solve_nonnegative(Context *context, const SparseMatrix *matrix, Number *values,
                               SeriesOptions *options) {
    SolverStatus outcome =
        solve_by_elimination(context, matrix, values, options->exact ? solve_exactly : solve_positive_floats);
    if (outcome == SOLVED && any_negative(values, matrix->size))
        return UNSOLVABLE;
    bool is_settled = outcome != SOLVED || options->exact || options->known_to_converge;
    return is_settled ? outcome : prove_convergence(context, matrix, values, options);
}

static SolverStatus test_with_ones(Context *context, const SparseMatrix *matrix, SeriesOptions *options) {
    SCOPED_NUMBERS Number *ones = numbers_create(context, matrix->size);
    for (uint32_t i = 0; ones && i < matrix->size; i++)
        ones[i] = number_whole(1, options->exact);
    return ones ? solve_nonnegative(context, matrix, ones, options) : SOLVER_FAILED;
}

static SolverStatus solve_component(Context *context, const SparseMatrix *matrix, Number *values,
                                    SeriesOptions *options) {
    if (matrix->leaks)
        return solve_by_elimination(context, matrix, values,
                                    options->exact ? solve_exactly : solve_with_leaks);
    Solver solver = options->exact ? solve_exactly : solve_in_floats;
    if (any_negative(matrix->entries.items, matrix->entries.count)) {
        SolverStatus outcome = options->known_to_converge ? SOLVED : test_eigenvalues(context, matrix);
        return outcome == SOLVED ? solver(context, matrix, values) : outcome;
    }
    if (!any_negative(values, matrix->size) && !all_zero(values, matrix->size))
        return solve_nonnegative(context, matrix, values, options);
    SolverStatus outcome = options->known_to_converge ? SOLVED : test_with_ones(context, matrix, options);
    return outcome == SOLVED ? solve_by_elimination(context, matrix, values, solver) : outcome;
}

typedef struct {
    const SparseMatrix *matrix;
    Number *values;
    SeriesOptions *options;
    const Components *components;
    const uint32_t *places; // Of each unknown among the members of the components.
    const Number *leaks;    // Out of each component, in the order of those places; or NULL.
} Series;

// Moves what the row owes to earlier components into its value, and the rest into `inner`.
static bool split_row(Context *context, const Series *series, uint32_t row, SparseMatrix *inner) {
    const SparseMatrix *matrix = series->matrix;
    uint32_t first = series->components->starts[series->components->of_node[row]];
    size_t width = system_width(matrix);
    FOR_EACH_ENTRY(entry, matrix, row) {
        uint32_t column = matrix->columns.items[entry];
        Number weight = matrix->entries.items[entry];
        if (!series->options->exact)
            weight = number_to_float(weight);
        if (series->places[column] < first)
            add_to_row(series->values, width, row, weight, column);
        else if (!append_entry(context, inner, series->places[column] - first, weight))
            return false;
    }
    return inner->columns.count == 0 || sparse_matrix_end_row(context, inner);
}

static SolverStatus sum_component(Context *context, const Series *series, uint32_t component) {
    uint32_t first = series->components->starts[component];
    const uint32_t *members = series->components->members + first;
    uint32_t size = series->components->starts[component + 1] - first;
    size_t width = system_width(series->matrix);
    SCOPED(SparseMatrix)
    inner = {.leaks = series->leaks ? series->leaks + first : NULL,
             series->matrix->is_transposed,
             series->matrix->width};
    for (uint32_t i = 0; i < size; i++)
        if (!split_row(context, series, members[i], &inner))
            return SOLVER_FAILED;
    if (inner.size == 0)
        return SOLVED;
    SCOPED_NUMBERS Number *values = numbers_create(context, size_product(size, width));
    if (values == NULL)
        return SOLVER_FAILED;
    for (uint32_t i = 0; i < size; i++)
        move_row(values, i, series->values, members[i], width);
    SolverStatus outcome = solve_component(context, &inner, values, series->options);
    for (uint32_t i = 0; i < size; i++)
        move_row(series->values, members[i], values, i, width);
    return outcome;
}

static bool fail_series(Context *context, SolverStatus outcome, uint32_t unknown, SeriesOptions *options) {
    if (outcome == STALLED)
        return fail_limit(context, "the sum over all words does not settle: it diverges, or its cycles are "
                                   "too slow to leave for a system of this size");
    if (outcome == UNSOLVABLE)
        options->divergent = unknown;
    return fail(context, "the sum diverges");
}

// What leaves a component is part of its leak.
static Number *component_leaks(Context *context, const Series *series) {
    const SparseMatrix *matrix = series->matrix;
    const uint32_t *components = series->components->of_node;
    Number *leaks = numbers_create(context, matrix->size);
    for (uint32_t row = 0; leaks && row < matrix->size; row++) {
        number_increase(&leaks[series->places[row]], matrix->leaks[row]);
        FOR_EACH_ENTRY(entry, matrix, row) {
            uint32_t column = matrix->columns.items[entry];
            if (components[column] != components[row])
                number_increase(&leaks[series->places[matrix->is_transposed ? column : row]],
                                matrix->entries.items[entry]);
        }
    }
    return leaks;
}

bool sum_series(Context *context, const SparseMatrix *matrix, Number *values, SeriesOptions *options) {
    options->divergent = NO_INDEX;
    SCOPED(Components) components = {0};
    SCOPED_MEMORY uint32_t *places = ALLOCATE(context, matrix->size, uint32_t);
    if (places == NULL ||
        !components_find(context, matrix->size, matrix->rows.items, matrix->columns.items, &components))
        return false;
    for (uint32_t i = 0; i < matrix->size; i++)
        places[components.members[i]] = i;
    for (size_t i = 0; !options->exact && i < matrix->size * system_width(matrix); i++)
        number_replace(&values[i], number_to_float(values[i]));
    Series series = {matrix, values, options, &components, places};
    SCOPED_NUMBERS Number *leaks = matrix->leaks ? component_leaks(context, &series) : NULL;
    series.leaks = leaks;
    if (matrix->leaks && leaks == NULL)
        return false;
    for (uint32_t component = 0; component < components.count; component++) {
        SolverStatus outcome = sum_component(context, &series, component);
        if (!keep_going(context))
            return false;
        if (outcome != SOLVED)
            return fail_series(context, outcome, components.members[components.starts[component + 1] - 1],
                               options);
    }
    return true;
}

void warn_of_lost_digits(Context *context, double amplification) {
    enum { MIN_DIGITS_UNSAID = 8 };
    double digits = floor(-log10(DBL_EPSILON * amplification));
    if (digits < MIN_DIGITS_UNSAID)
        warn(context,
             "the cycles weigh so nearly 1 that only about %.0f digits of the sum over all paths are "
             "right; a model in fractions gives them all",
             digits);
}

bool refine_series(Context *context, const SparseMatrix *matrix, const Number *b, Number *solution) {
    SCOPED_NUMBERS Number *residual = numbers_create(context, matrix->size);
    for (uint32_t i = 0; residual && i < matrix->size; i++)
        residual[i] = number_subtract(b[i], solution[i]);
    if (residual == NULL || !sparse_matrix_apply(context, matrix, solution, residual) ||
        !sum_series(context, matrix, residual, &(SeriesOptions){.known_to_converge = true}))
        return false;
    for (uint32_t i = 0; i < matrix->size; i++) {
        SCOPED_NUMBER Number correction = number_true_value(residual[i]);
        number_increase(&solution[i], correction);
    }
    return keep_going(context);
}
