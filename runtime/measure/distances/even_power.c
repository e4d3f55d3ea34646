#include "runtime/measure/distances/even_power.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/combine.h"
#include "runtime/algebra/trim.h"
#include "runtime/measure/distances/power_system.h"
#include "runtime/measure/equivalence.h"
#include "runtime/model/rewrite.h"

// Each round of refinement adds a float's digits, and the last must leave 10 of them unchanged.
enum { MAX_ENTRIES_ALWAYS_EXACT = 5000, ROUND_TO_TEST_EQUALITY = 3, MAX_ROUNDS = 200 };
static const double MARGIN_IF_REFINED = 1e10;

// A float sum is trusted if it is at least this share of its parts, for exact input and for floats.
static const double MIN_SHARE_IF_EXACT = 1e-4, MIN_SHARE = 1e-7;

// A prefix of an endless model counts as a word.
static Automaton *with_words(Context *context, const Operand *side, bool exact) {
    bool is_endless = side->given.model && side->given.model->is_endless;
    SCOPED(Automaton) *stopping =
        is_endless ? automaton_stopping_anywhere(context, side->written) : automaton_retain(side->written);
    return stopping ? automaton_with_weights(context, stopping, exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT) : NULL;
}

static bool build_system(Context *context, const Comparison *comparison, bool exact, PowerSystem *system) {
    SCOPED(Automaton) *first = with_words(context, comparison->sides[0], exact);
    SCOPED(Automaton) *second = first ? with_words(context, comparison->sides[1], exact) : NULL;
    SCOPED(Automaton) *difference = second ? automaton_subtract(context, first, second) : NULL;
    SCOPED(Automaton) *trimmed = difference ? automaton_trim(context, difference) : NULL;
    return trimmed && power_system_build(context, trimmed, (size_t)comparison->options.measure.power, system);
}

typedef struct {
    Number sum;  // A float.
    Number size; // The same without signs.
} SignedSum;

static SignedSum weigh(const PowerSystem *system, const Number *values) {
    SCOPED_NUMBER Number sum = {0};
    Number size = number_float(0);
    for (size_t i = 0; i < system->starts.count; i++) {
        SCOPED_NUMBER Number part = number_multiply(system->starts.items[i], values[i]);
        number_increase(&sum, part);
        number_increase(&size, number_abs(number_to_float(part)));
    }
    return (SignedSum){number_to_float(sum), size};
}

static bool take_steps(Context *context, const SparseMatrix *matrix, size_t length, Number **values) {
    if ((double)length * (double)matrix->entries.count > MAX_STEPS)
        return fail_limit(context, "too many steps");
    for (size_t step = 0; step < length; step++) {
        SCOPED_NUMBERS Number *shorter = TAKE(*values);
        *values = numbers_create(context, matrix->size);
        if (*values == NULL || !sparse_matrix_apply(context, matrix, shorter, *values) ||
            !check_exact_growth(context, number_bits((*values)[0]), step, length,
                                GCD_COST * (double)matrix->entries.count))
            return false;
    }
    return true;
}

static bool solve(Context *context, const PowerSystem *system, size_t length, bool exact, SignedSum *parts) {
    SCOPED_NUMBERS Number *values = numbers_create(context, system->matrix.size);
    for (uint32_t i = 0; values && i < system->matrix.size; i++)
        values[i] = number_copy(system->finals.items[i]);
    if (values == NULL)
        return false;
    if (system->matrix.size > 0 &&
        !(length == ANY_LENGTH ? sum_series(context, &system->matrix, values, &(SeriesOptions){exact})
                               : take_steps(context, &system->matrix, length, &values)))
        return false;
    *parts = weigh(system, values);
    return keep_going(context);
}

// `*change` bounds how far the round moved the sum.
static bool refine_once(Context *context, const PowerSystem *system, Number *values, Number *change) {
    SCOPED_NUMBERS Number *moves = numbers_create(context, system->starts.count);
    for (size_t i = 0; moves && i < system->starts.count; i++)
        moves[i] = number_negate(values[i]);
    if (moves == NULL || !refine_series(context, &system->matrix, system->finals.items, values))
        return false;
    for (size_t i = 0; i < system->starts.count; i++)
        number_increase(&moves[i], values[i]);
    *change = weigh(system, moves).size;
    return true;
}

// A sum of 0 never stands out from the changes, so equal models are looked for early.
static bool refine(Context *context, const Comparison *comparison, const PowerSystem *system, Number *total) {
    SCOPED_NUMBERS Number *values = numbers_create(context, system->matrix.size);
    for (int round = 1; values && round <= MAX_ROUNDS; round++) {
        Number change = {0};
        bool equal = false;
        if (!refine_once(context, system, values, &change) ||
            (round == ROUND_TO_TEST_EQUALITY &&
             !machines_equal(context, &comparison->sides[0]->written->machine,
                             &comparison->sides[1]->written->machine, &equal)))
            return false;
        *total = equal ? number_float(0) : weigh(system, values).sum;
        if (equal || number_compare(number_multiply(change, number_float(MARGIN_IF_REFINED)), *total) <= 0)
            return true;
    }
    return fail_limit(context, "too many digits cancel");
}

static bool sum_accurately(Context *context, const Comparison *comparison, Number *total) {
    size_t length = comparison->options.length;
    SCOPED(PowerSystem) system = {0};
    if (!build_system(context, comparison, true, &system))
        return false;
    if (length == ANY_LENGTH && system.matrix.size > MAX_SOLVED_EXACTLY)
        return refine(context, comparison, &system, total);
    SignedSum parts = {0};
    bool solved = solve(context, &system, length, true, &parts);
    *total = parts.sum;
    return solved;
}

static bool sum_power(Context *context, const Comparison *comparison, Number *total) {
    bool exact =
        comparison->sides[0]->written->machine.is_exact && comparison->sides[1]->written->machine.is_exact;
    size_t length = comparison->options.length;
    SCOPED(PowerSystem) system = {0};
    SignedSum parts = {0};
    if (!build_system(context, comparison, false, &system))
        return false;
    bool redo = exact && length == ANY_LENGTH && system.matrix.size <= MAX_SOLVED_EXACTLY;
    if (!redo && !solve(context, &system, length, false, &parts))
        return false;
    Number least = number_multiply(parts.size, number_float(exact ? MIN_SHARE_IF_EXACT : MIN_SHARE));
    redo |= number_compare(parts.sum, least) < 0 ||
            (exact && length == ANY_LENGTH && system.matrix.entries.count <= MAX_ENTRIES_ALWAYS_EXACT);
    *total = parts.sum;
    power_system_clear(&system);
    return !redo || sum_accurately(context, comparison, total);
}

bool sum_even_power(Context *context, const Comparison *comparison, Number *total, bool *done) {
    Measure measure = comparison->options.measure;
    if (measure.kind != MEASURE_LP || fmod(measure.power, 2) != 0)
        return true;
    if (!side_write_out(context, comparison->sides[0]) || !side_write_out(context, comparison->sides[1]))
        return false;
    if (comparison->sides[0]->written == NULL || comparison->sides[1]->written == NULL)
        return true;
    Context attempt = attempt_context(context, INFINITY);
    *done = sum_power(&attempt, comparison, total);
    if (attempt.error.kind != ERROR_INPUT)
        return attempt_ended(context, &attempt);
    fail(context, "the sum over all words of the weights to the power %g diverges", measure.power);
    return hint(context, "`length:` keeps to the words of one length");
}
