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

// How many times its error a square must be: 9 digits on exact input, 5 on floats, and 10 once refined.
static const double MARGIN_IF_EXACT = 1e9, MARGIN_IN_FLOATS = 1e5, MARGIN_IF_REFINED = 1e10;

typedef struct {
    Distribution sides[2];
    Automaton *owned[2];
} ExpandedSides;

DEFINE_CLEANUP(ExpandedSides, pair) {
    automaton_release(pair->owned[0]);
    automaton_release(pair->owned[1]);
}

// Each model is in two of the three terms, so it is expanded and converted once.
static bool prepare(Context *context, const Distribution *sides, bool exact, ExpandedSides *pair) {
    for (size_t i = 0; i < 2; i++) {
        pair->sides[i] = sides[i];
        if (sides[i].model == NULL)
            continue;
        SCOPED(Machine) *converted = machine_convert(context, sides[i].model, exact);
        pair->owned[i] = converted ? expand_keeping_words(context, converted) : NULL;
        if (pair->owned[i] == NULL)
            return false;
        pair->sides[i].model = &pair->owned[i]->machine;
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

// `size` is the sum of the two outer terms, to which the rounding error is proportional.
static bool square_of(Context *context, const Distribution *sides, size_t length, Number *square,
                      Number *size) {
    SCOPED_NUMBERS Number *terms = numbers_create(context, 3);
    if (terms == NULL)
        return false;
    for (size_t i = 0; i < 3; i++) {
        Distribution a = sides[i / 2];
        Distribution b = sides[(i + 1) / 2];
        if ((a.model && b.model && length == ANY_LENGTH && !OBSERVE(context, term_started, i)) ||
            !inner_product(context, a, b, length, &terms[i]))
            return false;
    }
    number_replace(square, combine_terms(terms));
    *size = number_add(number_to_float(terms[0]), terms[2]);
    return keep_going(context) && OBSERVE(context, squared, terms, *square);
}

static bool square_with(Context *context, const Distribution *sides, bool exact, size_t length,
                        Number *square) {
    SCOPED(ExpandedSides) pair = {0};
    Number size = {0};
    return prepare(context, sides, exact, &pair) && square_of(context, pair.sides, length, square, &size);
}

// One term as a linear system whose exact approximate solution gains a float's digits in each round.
typedef struct {
    Automaton *product;
    SparseMatrix matrix;
    Number *finals, *solution;
} RefinedTerm;

typedef struct {
    RefinedTerm items[3];
} RefinedTerms;

DEFINE_CLEANUP(RefinedTerms, terms) {
    for (size_t i = 0; i < 3; i++) {
        automaton_release(terms->items[i].product);
        sparse_matrix_clear(&terms->items[i].matrix);
        numbers_free(terms->items[i].finals);
        numbers_free(terms->items[i].solution);
    }
}

static bool refine_product(Context *context, const Automaton *a, const Automaton *b, RefinedTerm *term,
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

static bool refine_term(Context *context, Distribution a, Distribution b, RefinedTerm *term, Number *value) {
    if (a.sample || b.sample)
        return !number_is_zero(*value) || inner_product(context, a, b, ANY_LENGTH, value);
    SCOPED(Automaton) *left = NULL;
    SCOPED(Automaton) *right = NULL;
    if (!expand_both(context, a.model, b.model, &left, &right))
        return false;
    if (!pair_matrix_solves(left, right))
        return refine_product(context, left, right, term, value);
    if (term->solution == NULL)
        term->solution = numbers_create(context, size_product(left->state_count, right->state_count));
    return term->solution && pair_matrix_refine(context, left, right, term->solution, value);
}

// Refines until the last round's changes no longer show in the square. They always would if it is 0, or if
// the floats are too coarse to make progress, and then exact arithmetic decides.
static bool refine_square(Context *context, const Distribution *sides, Number *square) {
    enum { MAX_ROUNDS = 12, ROUND_TO_TEST_EQUALITY = 3 };
    SCOPED(RefinedTerms) terms = {0};
    SCOPED_NUMBERS Number *values = numbers_create(context, 3);
    for (size_t round = 1; values && round <= MAX_ROUNDS; round++) {
        Number change = number_float(0);
        for (size_t i = 0; i < 3; i++) {
            SCOPED_NUMBER Number before = number_copy(values[i]);
            if (!refine_term(context, sides[i / 2], sides[(i + 1) / 2], &terms.items[i], &values[i]))
                return false;
            SCOPED_NUMBER Number difference = number_subtract(values[i], before);
            number_increase(&change, number_abs(number_to_float(difference)));
        }
        if (!keep_going(context))
            return false;
        number_replace(square, combine_terms(values));
        if (number_compare(number_multiply(change, number_float(MARGIN_IF_REFINED)), *square) < 0)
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
// words amplifies rounding.
static bool raise_to_lifetime(Context *context, const Automaton *model, double *steps) {
    SCOPED_MEMORY bool *useful = useful_states(context, model);
    SCOPED_NUMBERS Number *each =
        useful ? expected_steps(context, model, useful, (SeriesOptions){0}, steps) : NULL;
    return each != NULL;
}

// The square in floats, and a bound on its error.
static bool estimate_square(Context *context, const Distribution *sides, size_t length, Number *square,
                            Number *error) {
    SCOPED(ExpandedSides) pair = {0};
    Number size = {0};
    if (!prepare(context, sides, false, &pair) || !square_of(context, pair.sides, length, square, &size))
        return false;
    double steps = length == ANY_LENGTH ? 1 : 1 + (double)length;
    for (size_t i = 0; length == ANY_LENGTH && i < 2; i++) {
        // Nothing bounds the error of a model that is not stochastic but is exact.
        if (pair.owned[i] && !pair.owned[i]->machine.is_stochastic)
            steps = is_exact(sides) ? 1 / ERROR_PER_STEP : steps;
        else if (pair.owned[i] && !raise_to_lifetime(context, pair.owned[i], &steps))
            return false;
    }
    *error = number_multiply(size, number_float(steps * ERROR_PER_STEP));
    // Paths of opposite signs can cancel every digit, those of `size` too.
    for (size_t i = 0; is_exact(sides) && i < 2; i++)
        if (pair.owned[i] && pair.owned[i]->has_negative_weights)
            *error = number_float(INFINITY);
    return true;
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
    if (number_compare(number_multiply(error, number_float(exact ? MARGIN_IF_EXACT : MARGIN_IN_FLOATS)),
                       *square) <= 0)
        return true;
    SCOPED(ExpandedSides) pair = {0};
    if (length == ANY_LENGTH && (exact || (between_models && arcs <= MAX_PRODUCT_ARCS_REDONE)))
        return prepare(context, sides, true, &pair) && refine_square(context, pair.sides, square);
    if (exact)
        return square_with(context, sides, true, length, square);
    if (number_compare(error, *square) > 0 && !number_is_zero(*square))
        note(context, "in floats, a distance below %.1g cannot be told from 0 here",
             number_to_double(number_sqrt(error)));
    return true;
}

static bool find_square(Context *context, const Distribution *sides, size_t length, bool exact,
                        const char *name, Number *square) {
    if (!check_has_words(context, sides[0], length, name) ||
        !check_has_words(context, sides[1], length, name))
        return false;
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
    return find_square(context, sides, length, is_exact(sides), "l2sq", square);
}

bool l2_distance(Context *context, Distribution a, Distribution b, size_t length, Number *distance) {
    SCOPED_NUMBER Number square = {0};
    if (!find_square(context, (Distribution[]){a, b}, length, false, "l2", &square))
        return false;
    *distance = number_sqrt(square);
    return true;
}
