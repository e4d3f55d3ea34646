#include "runtime/algebra/span/echelon.h"

#include "runtime/algebra/subsets.h"
#include "runtime/algebra/weight_classes.h"
#include "runtime/model/builder.h"

// Scaling a float row by a smaller sum would magnify its rounding too much.
static const double MIN_FLOAT_SUM = 1e-3;

enum { ENTRIES_FOR_A_STATE = 5 };

// The rank times the entries, after about a second's work.
static const double WORK_TO_JUDGE_BY = 3e8;

// Rows get shorter as the basis fills its space, to half of their length on average.
bool check_basis_size(Context *context, size_t rank, size_t entry_count, size_t width) {
    double most = ENTRIES_FOR_A_STATE * fmax((double)context->limits.max_states, DEFAULT_MAX_STATES);
    double entries = (double)entry_count;
    bool can_judge = (double)rank * entries > WORK_TO_JUDGE_BY;
    if (entries <= most && (!can_judge || entries / (double)rank * (double)width / 2 <= most))
        return true;
    fail_limit(context,
               "this is too large for linear algebra: a basis for %zu states may need more than %.0f numbers",
               width, most);
    return hint(context,
                "`minimize`, and `==` of two deterministic models, have no such limit; --max-states "
                "raises it, to %d numbers for each state that it allows",
                ENTRIES_FOR_A_STATE);
}

bool fail_long_fractions(Context *context) {
    fail_limit(context, "an exact basis for this model has such long fractions that it would take too long");
    return hint(context, "use floats instead: float(M) converts a model");
}

void echelon_clear(Echelon *basis) {
    RELEASE_ALL(basis->starts.items, basis->columns.items);
    numbers_free(basis->values);
    *basis = (Echelon){0};
}

typedef struct {
    const Echelon *basis;
    const Automaton *model;
    Builder builder;
    Subsets subsets;
    uint32_t *row_of; // For each column, the row whose pivot it is, or NO_INDEX.
    Number *scales;

    // The vector at hand.
    Number *sums;
    bool *is_used;
    IndexVector used;
    double work; // On long fractions, so far.
} Projection;

DEFINE_CLEANUP(Projection, projection) {
    builder_clear(&projection->builder);
    subsets_clear(&projection->subsets);
    release(projection->row_of);
    numbers_free(projection->scales);
    numbers_free(projection->sums);
    RELEASE_ALL(projection->is_used, projection->used.items);
}

// Floats that cancel leave 0 and not their rounding, which would give a weight to words that have none.
static void add_product(Number *sum, Number a, Number b) {
    SCOPED_NUMBER Number term = number_multiply(a, b);
    if (!number_is_exact(term) && weights_agree(*sum, number_negate(term), WEIGHT_TOLERANCE))
        number_release(sum);
    else
        number_increase(sum, term);
}

// What the greatest common divisors cost in one operation on fractions of that length.
static double divisor_work(size_t bits) {
    double words = (double)bits / 64;
    return words * (words + 200);
}

static void add_to_column(Projection *projection, uint32_t column, Number a, Number b) {
    if (!projection->is_used[column])
        projection->used.items[projection->used.count++] = column;
    projection->is_used[column] = true;
    add_product(&projection->sums[column], a, b);
    if (number_kind(a) == NUMBER_BIG || number_kind(b) == NUMBER_BIG)
        projection->work += divisor_work(number_bits(a) + number_bits(b));
}

static bool prepare(Context *context, Projection *projection, bool keeps_sums) {
    const Echelon *basis = projection->basis;
    uint32_t width = projection->model->state_count;
    projection->row_of = indices_filled(context, width, NO_INDEX);
    projection->scales = numbers_create(context, echelon_rank(basis));
    projection->sums = numbers_create(context, width);
    projection->is_used = ALLOCATE(context, width, bool);
    if (!projection->row_of || !projection->scales || !projection->sums || !projection->is_used)
        return false;
    for (uint32_t row = 0; row < echelon_rank(basis); row++) {
        size_t begin = basis->starts.items[row];
        projection->row_of[basis->columns.items[begin]] = row;
        SCOPED_NUMBER Number sum = numbers_sum(basis->values + begin, basis->starts.items[row + 1] - begin);
        bool is_usable =
            number_is_exact(sum) ? !number_is_zero(sum) : fabs(number_to_double(sum)) > MIN_FLOAT_SUM;
        projection->scales[row] = keeps_sums && is_usable ? number_take(&sum) : number_integer(1);
    }
    return vector_reserve(context, &projection->used, width) &&
           subsets_prepare(context, &projection->subsets, projection->model);
}

static void subtract_row(Projection *projection, uint32_t row, Number coordinate) {
    const Echelon *basis = projection->basis;
    SCOPED_NUMBER Number factor = number_negate(coordinate);
    for (size_t entry = basis->starts.items[row]; entry < basis->starts.items[row + 1]; entry++)
        add_to_column(projection, basis->columns.items[entry], factor, basis->values[entry]);
}

// Empties the vector at hand, and tells whether it was 0 already.
static bool drop_remainder(Projection *projection) {
    bool is_zero = true;
    while (projection->used.count > 0) {
        uint32_t column = projection->used.items[--projection->used.count];
        is_zero &= number_is_zero(projection->sums[column]);
        number_release(&projection->sums[column]);
        projection->is_used[column] = false;
    }
    return is_zero;
}

// Writes the coordinates of the vector at hand as arcs of `source`, or as starts if that is NO_INDEX.
static bool add_coordinates(Context *context, Projection *projection, State source, Symbol symbol) {
    bool is_exact = projection->model->machine.is_exact;
    for (size_t i = 0; i < projection->used.count; i++) {
        uint32_t row = projection->row_of[projection->used.items[i]];
        if (row == NO_INDEX)
            continue;
        Number coordinate = projection->sums[projection->used.items[i]];
        SCOPED_NUMBER Number weight = number_multiply(coordinate, projection->scales[row]);
        if (source != NO_INDEX)
            number_replace(&weight, number_divide(weight, projection->scales[source]));
        if (source == NO_INDEX ? !builder_add_start(context, &projection->builder, row, weight)
                               : !builder_add_arc(context, &projection->builder, source, symbol, row, weight))
            return false;
        if (is_exact)
            subtract_row(projection, row, coordinate);
    }
    return drop_remainder(projection) || !is_exact;
}

static bool add_stop(Context *context, Projection *projection, uint32_t row) {
    const Echelon *basis = projection->basis;
    SCOPED_NUMBER Number stop = {0};
    for (size_t entry = basis->starts.items[row]; entry < basis->starts.items[row + 1]; entry++)
        add_product(&stop, basis->values[entry],
                    final_weight(projection->model, basis->columns.items[entry]));
    number_replace(&stop, number_divide(stop, projection->scales[row]));
    return builder_add_final(context, &projection->builder, row, stop);
}

static bool add_arcs(Context *context, Projection *projection, uint32_t row) {
    const Echelon *basis = projection->basis;
    const Automaton *model = projection->model;
    size_t begin = basis->starts.items[row];
    StateSet support = {basis->columns.items + begin, basis->starts.items[row + 1] - begin};
    bool going = subsets_step(context, &projection->subsets, support);
    for (size_t next = 0; going && next < projection->subsets.symbols.count; next++) {
        Symbol symbol = projection->subsets.symbols.items[next];
        for (size_t i = 0; i < support.count; i++) {
            ArcRange arcs = automaton_arcs_for(model, support.states[i], symbol);
            for (uint32_t arc = arcs.begin; arc < arcs.end; arc++)
                add_to_column(projection, model->targets[arc], basis->values[begin + i],
                              arc_weight(model, arc));
        }
        going = add_coordinates(context, projection, row, symbol);
    }
    return going;
}

// Takes the rows that wait to be like those that are done.
static bool check_outlook(Context *context, const Projection *projection, uint32_t rows_done) {
    // About a second, and about a minute.
    static const double FIRST_WORK = 4e8;
    static const double MAX_WORK = 2e10;
    const Echelon *basis = projection->basis;
    double share = (double)basis->starts.items[rows_done] / (double)basis->columns.count;
    progress(context, "changing the basis: %u of %u states", rows_done, echelon_rank(basis));
    return projection->work <= fmax(FIRST_WORK, MAX_WORK * share) || fail_long_fractions(context);
}

Automaton *echelon_project(Context *context, const Echelon *basis, const Automaton *model, bool keeps_sums) {
    SCOPED(Projection)
    projection = {basis, model, {.weights = weight_kind_of(&model->machine), .is_typed = keeps_sums}};
    if (!prepare(context, &projection, keeps_sums))
        return NULL;
    for (uint32_t start = 0; start < model->start_count; start++)
        add_to_column(&projection, model->starts[start], start_weight(model, start), number_integer(1));
    bool going = add_coordinates(context, &projection, NO_INDEX, 0);
    for (uint32_t row = 0; going && row < echelon_rank(basis); row++)
        going = add_stop(context, &projection, row) && add_arcs(context, &projection, row) &&
                check_outlook(context, &projection, row + 1);
    return keep_going(context) && going
               ? builder_finish(context, &projection.builder, model->machine.alphabet)
               : NULL;
}
