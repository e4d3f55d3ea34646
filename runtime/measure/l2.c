#include "runtime/measure/l2.h"

#include "runtime/algebra/combine.h"
#include "runtime/algebra/sums.h"
#include "runtime/algebra/trim.h"
#include "runtime/measure/equivalence.h"
#include "runtime/measure/pair_matrix.h"
#include "runtime/model/observer.h"
#include "runtime/model/rewrite.h"

// Up to this many pairs of states, exact arithmetic is as quick as any.
enum { MAX_PAIRS_ALWAYS_EXACT = 100, MAX_PRODUCT_ARCS_REDONE = 500000 };

// The relative error of a float inner product, for each symbol in a typical word.
static const double ERROR_PER_STEP = 2e-14;

typedef struct {
    Distribution sides[2];
    Machine *owned[2];
} Pair;

static void clear_pair(Pair *pair) {
    machine_release(pair->owned[0]);
    machine_release(pair->owned[1]);
}

DEFINE_SCOPED_VALUE(Pair, clear_pair)

// Each model is in two of the three terms, so it is expanded and converted once.
static bool prepare(Context *context, const Distribution *sides, bool exact, Pair *pair) {
    for (size_t i = 0; i < 2; i++) {
        pair->sides[i] = sides[i];
        if (sides[i].model == NULL)
            continue;
        SCOPED(Machine) *converted = machine_convert(context, sides[i].model, exact);
        pair->sides[i].model = pair->owned[i] =
            converted ? AS_MACHINE(expand_keeping_words(context, converted)) : NULL;
        if (pair->owned[i] == NULL)
            return false;
    }
    return true;
}

static bool is_exact(const Distribution *sides) {
    return (!sides[0].model || sides[0].model->is_exact) && (!sides[1].model || sides[1].model->is_exact);
}

static Number combine_terms(const Number *terms) {
    Number square = number_add(terms[0], terms[2]);
    number_add_product(&square, number_integer(-2), terms[1]);
    if (number_sign(square) < 0)
        number_replace(&square, number_whole(0, number_is_exact(square)));
    return square;
}

static bool is_a_mass(Distribution a, Distribution b, size_t length) {
    return a.model && b.model && length == ANY_LENGTH;
}

// `size` is the sum of the two outer terms, to which the rounding error is proportional.
static bool square_of(Context *context, const Distribution *sides, size_t length, Number *square,
                      Number *size) {
    SCOPED_NUMBERS Number *terms = numbers_create(context, 3);
    for (size_t i = 0; terms && i < 3; i++)
        if ((is_a_mass(sides[i / 2], sides[(i + 1) / 2], length) && !OBSERVE(context, term_started, i)) ||
            !inner_product(context, sides[i / 2], sides[(i + 1) / 2], length, &terms[i]))
            return false;
    if (terms == NULL)
        return false;
    number_replace(square, combine_terms(terms));
    *size = number_add(number_to_float(terms[0]), terms[2]);
    return keep_going(context) && OBSERVE(context, squared, terms, *square);
}

static bool square_with(Context *context, const Distribution *sides, bool exact, size_t length,
                        Number *square) {
    SCOPED(Pair) pair = {0};
    Number size = {0};
    return prepare(context, sides, exact, &pair) && square_of(context, pair.sides, length, square, &size);
}

// One term as a linear system whose exact approximate solution gains a float's digits in each round.
typedef struct {
    Automaton *product;
    SparseMatrix matrix;
    Number *finals, *solution;
} Term;

typedef struct {
    Term items[3];
} Terms;

static void clear_terms(Terms *terms) {
    for (size_t i = 0; i < 3; i++) {
        automaton_release(terms->items[i].product);
        sparse_matrix_clear(&terms->items[i].matrix);
        numbers_free(terms->items[i].finals);
        numbers_free(terms->items[i].solution);
    }
}

DEFINE_SCOPED_VALUE(Terms, clear_terms)

static bool refine_product(Context *context, const Automaton *a, const Automaton *b, Term *term,
                           Number *value) {
    if (term->product == NULL) {
        SCOPED(Automaton) *product = automaton_intersect(context, a, b);
        term->product = product ? automaton_trim(context, product) : NULL;
        term->solution = term->product ? numbers_create(context, term->product->state_count) : NULL;
        if (term->solution == NULL ||
            !automaton_system(context, term->product, NULL, &term->matrix, &term->finals))
            return false;
    }
    if (!refine_series(context, &term->matrix, term->finals, term->solution))
        return false;
    number_replace(value, weigh_by_starts(term->product, term->solution));
    return true;
}

static bool refine_term(Context *context, Distribution a, Distribution b, Term *term, Number *value) {
    if (a.sample || b.sample)
        return !number_is_zero(*value) || inner_product(context, a, b, ANY_LENGTH, value);
    SCOPED(Automaton) *left = NULL;
    SCOPED(Automaton) *right = NULL;
    if (!expand_both(context, a.model, b.model, &left, &right))
        return false;
    if (!pair_matrix_solves(left, right))
        return refine_product(context, left, right, term, value);
    if (term->solution == NULL)
        term->solution = numbers_create(context, (size_t)left->state_count * right->state_count);
    return term->solution && pair_matrix_refine(context, left, right, term->solution, value);
}

static bool run_round(Context *context, const Distribution *sides, Terms *terms, Number *values,
                      Number *change) {
    *change = number_float(0);
    for (size_t i = 0; i < 3; i++) {
        SCOPED_NUMBER Number before = number_copy(values[i]);
        if (!refine_term(context, sides[i / 2], sides[(i + 1) / 2], &terms->items[i], &values[i]))
            return false;
        SCOPED_NUMBER Number difference = number_subtract(values[i], before);
        number_increase(change, number_abs(number_to_float(difference)));
    }
    return keep_going(context);
}

// Refines until the last round's changes no longer show in the square. They always would if it is 0, or if
// the floats are too coarse to make progress, and then exact arithmetic decides.
static bool refine_square(Context *context, const Distribution *sides, Number *square) {
    enum { MAX_ROUNDS = 12, ROUND_TO_TEST_EQUALITY = 3 };
    SCOPED(Terms) terms = {0};
    SCOPED_NUMBERS Number *values = numbers_create(context, 3);
    for (size_t round = 1; values && round <= MAX_ROUNDS; round++) {
        Number change = {0};
        if (!run_round(context, sides, &terms, values, &change))
            return false;
        number_replace(square, combine_terms(values));
        if (number_compare(number_multiply(change, number_float(1e10)), *square) < 0)
            return true;
        bool equal = false;
        if (round == ROUND_TO_TEST_EQUALITY && sides[0].model && sides[1].model &&
            !machines_equal(context, sides[0].model, sides[1].model, &equal))
            return false;
        if (equal) {
            number_release(square);
            return true;
        }
    }
    return values && square_with(context, sides, true, ANY_LENGTH, square);
}

// The longest expected number of steps from any state to the end, which bounds how much a sum over the
// words amplifies rounding. It stays 1 for a sample.
static bool raise_to_lifetime(Context *context, const Machine *machine, double *steps) {
    if (machine == NULL)
        return true;
    const Automaton *model = as_automaton(machine);
    SCOPED_MEMORY bool *useful = useful_states(context, model);
    SCOPED(SparseMatrix) matrix = {0};
    SCOPED_NUMBERS Number *values = NULL;
    if (useful == NULL || !automaton_system(context, model, useful, &matrix, &values))
        return false;
    for (State state = 0; state < model->state_count; state++)
        number_replace(&values[state], number_float(1));
    if (!sum_series(context, &matrix, values, &(SeriesOptions){0}))
        return false;
    for (State state = 0; state < model->state_count; state++)
        *steps = fmax(*steps, number_to_double(values[state]));
    return true;
}

// The square in floats, and a bound on its error.
static bool estimate_square(Context *context, const Distribution *sides, size_t length, Number *square,
                            Number *error) {
    SCOPED(Pair) pair = {0};
    Number size = {0};
    if (!prepare(context, sides, false, &pair) || !square_of(context, pair.sides, length, square, &size))
        return false;
    double steps = length == ANY_LENGTH ? 1 : 1 + (double)length;
    for (size_t i = 0; length == ANY_LENGTH && i < 2; i++) {
        // Nothing bounds the error of a model that is not stochastic but is exact.
        if (pair.owned[i] && !pair.owned[i]->is_stochastic)
            steps = is_exact(sides) ? 1 / ERROR_PER_STEP : steps;
        else if (!raise_to_lifetime(context, pair.owned[i], &steps))
            return false;
    }
    *error = number_multiply(size, number_float(steps * ERROR_PER_STEP));
    // Paths of opposite signs can cancel every digit, those of `size` too.
    for (size_t i = 0; is_exact(sides) && i < 2; i++)
        if (pair.owned[i] && as_automaton(pair.owned[i])->has_negative_weights)
            *error = number_float(INFINITY);
    return true;
}

static bool redo_square(Context *context, const Distribution *sides, size_t length, Number *square) {
    SCOPED(Pair) pair = {0};
    if (length != ANY_LENGTH)
        return square_with(context, sides, true, length, square);
    return prepare(context, sides, true, &pair) && refine_square(context, pair.sides, square);
}

// The most states, and arcs, in the product of either model with itself; infinite if it is compact.
static void bound_product(const Distribution *sides, double *states, double *arcs) {
    *states = *arcs = 0;
    for (size_t i = 0; i < 2; i++) {
        const Automaton *model = sides[i].model ? as_automaton(sides[i].model) : NULL;
        if (sides[i].model && model == NULL)
            *states = *arcs = INFINITY;
        if (model == NULL)
            continue;
        *states = fmax(*states, pow(model->state_count, 2));
        *arcs = fmax(*arcs, pow(model->arc_count, 2) / fmax(machine_symbol_count(&model->machine), 1));
    }
}

static bool accurate_square(Context *context, const Distribution *sides, size_t length, Number *square) {
    bool exact = is_exact(sides);
    double states = 0;
    double arcs = 0;
    bound_product(sides, &states, &arcs);
    bool between_models = sides[0].model && sides[1].model;
    if (exact && states <= MAX_PAIRS_ALWAYS_EXACT && length == ANY_LENGTH && (between_models || states == 0))
        return square_with(context, sides, true, length, square);
    Number error = {0};
    if (!estimate_square(context, sides, length, square, &error)) {
        // A loop of 1 - 1e-20 diverges only in floats.
        if (!exact || context->error.kind != ERROR_INPUT)
            return false;
        context_clear_error(context);
        return square_with(context, sides, true, length, square);
    }
    if (number_compare(number_multiply(error, number_float(exact ? 1e9 : 1e5)), *square) <= 0)
        return true;
    if (exact || (between_models && arcs <= MAX_PRODUCT_ARCS_REDONE && length == ANY_LENGTH))
        return redo_square(context, sides, length, square);
    if (number_compare(error, *square) > 0 && !number_is_zero(*square))
        note(context, "in floats, a distance below %.1g cannot be told from 0 here",
             number_to_double(number_sqrt(error)));
    return true;
}

static bool check_sides(Context *context, const Distribution *sides, size_t length, const char *name) {
    return check_has_words(context, sides[0], length, name) &&
           check_has_words(context, sides[1], length, name);
}

static bool find_square(Context *context, const Distribution *sides, size_t length, bool exact,
                        Number *square) {
    if (sides[0].model && sides[0].model == sides[1].model && !OBSERVED(context, squared)) {
        number_replace(square, number_whole(0, exact));
        return true;
    }
    if (exact)
        return square_with(context, sides, true, length, square);
    if (!accurate_square(context, sides, length, square))
        return false;
    number_replace(square, number_to_float(*square));
    return true;
}

bool l2_squared(Context *context, Distribution a, Distribution b, size_t length, Number *square) {
    Distribution sides[] = {a, b};
    return check_sides(context, sides, length, "l2sq") &&
           find_square(context, sides, length, is_exact(sides), square);
}

bool l2_distance(Context *context, Distribution a, Distribution b, size_t length, Number *distance) {
    Distribution sides[] = {a, b};
    SCOPED_NUMBER Number square = {0};
    if (!check_sides(context, sides, length, "l2") || !find_square(context, sides, length, false, &square))
        return false;
    *distance = number_sqrt(square);
    return true;
}
