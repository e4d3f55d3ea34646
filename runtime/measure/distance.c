#include "runtime/measure/distance.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/sums.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/number_text.h"
#include "runtime/measure/distances/chain_rule.h"
#include "runtime/measure/distances/even_power.h"
#include "runtime/measure/distances/listed.h"
#include "runtime/measure/distances/missed_word.h"
#include "runtime/measure/distances/sampling.h"
#include "runtime/measure/equivalence.h"
#include "runtime/model/ngram.h"

// Equality only saves an estimate of 0, so compact models are expanded for it no further than is quick.
enum { MAX_LENGTH = 10000000, MAX_STATES_COMPARED = 20000 };

// The work of each stage, in the units of its own counter. The first is done whatever the tolerance, since it
// takes milliseconds and often gives every digit. A tolerance below the default multiplies the others.
static const double FIRST_WORK = 3e5, WORK_BEFORE_SAMPLING = 5e6, WORK_WITHOUT_SAMPLING = 6e7,
                    SAMPLING_WORK = 5e9;
static const double MAX_WORK_MULTIPLE = 10, MAX_ENUMERATION_MULTIPLE = 3;

// Relative errors: the 12 digits that are shown, and the 10 that the closed form of an even power promises.
static const double FULL_PRECISION = 1e-12, EVEN_POWER_PRECISION = 1e-10;

bool estimate_is_within(Estimate estimate, double tolerance) {
    if (number_equal(estimate.low, estimate.high))
        return true;
    Number error = number_max(number_subtract(estimate.high, estimate.value),
                              number_subtract(estimate.value, estimate.low));
    return number_compare(error, number_multiply(number_abs(estimate.value), number_float(tolerance))) <= 0;
}

static Estimate known(Number value, Method method) {
    return (Estimate){value, value, value, method};
}

static const char *side_name(const Comparison *comparison, size_t index) {
    static const char *const names[2][3] = {{"the first model", "the second model", "the model"},
                                            {"the first sample", "the second sample", "the sample"}};
    Operand *const *sides = comparison->sides;
    bool is_only = sides[0] == sides[1] || !sides[0]->given.model != !sides[1]->given.model;
    return names[sides[index]->given.model == NULL][is_only ? 2 : index];
}

// Float rows may each miss 1 a little, also once they are made exact, and that adds up over a word. A trap is
// another matter.
static bool has_mass_one(Context *context, const Operand *side) {
    double error = fabs(number_to_double(side->mass) - 1);
    if (error <= FULL_PRECISION)
        return true;
    if (number_is_exact(side->mass) || error > HARMLESS_LEAK)
        return false;
    SCOPED(Automaton) *trimmed = automaton_trim(context, side->written);
    if (trimmed == NULL || trimmed->machine.is_stochastic || as_ngram(side->given.model))
        return trimmed != NULL;
    if (sums_to_one(side->mass) && error > 1e3 * FULL_PRECISION)
        warn(context, "a model of mass %.12g is taken as a distribution; normalize(M) makes it one",
             number_to_double(side->mass));
    return sums_to_one(side->mass);
}

static bool take_given_length(Context *context, const Comparison *comparison, size_t index) {
    Operand *side = comparison->sides[index];
    const char *name = side_name(comparison, index);
    if (side->may_leak && (!side->process->is_endless || side->written))
        return fail_limit(context, "%s is too large to work out the chance of length %zu, which %s needs",
                          name, side->length, comparison->options.name);
    if (index == 0 && number_is_zero(side->mass))
        return fail(context, "%s has no word of length %zu", name, side->length);
    if (!sums_to_one(side->mass) && !number_is_zero(side->mass))
        note(context, "%s gives length %zu the weight %.6g, and is taken given that length", name,
             side->length, number_to_double(side->mass));
    side_make_whole(side);
    return true;
}

// The second side of a cross-entropy may lack some of its mass, which then costs it.
static bool make_distribution(Context *context, const Comparison *comparison, size_t index) {
    Operand *side = comparison->sides[index];
    bool may_lack =
        side->length == ANY_LENGTH && index == 1 && comparison->options.measure.kind == MEASURE_CROSS_ENTROPY;
    if (side->is_signed && !may_lack)
        return fail(context, "%s needs probabilities, and %s has negative weights", comparison->options.name,
                    side_name(comparison, index));
    if (side->length != ANY_LENGTH)
        return take_given_length(context, comparison, index);
    if (has_mass_one(context, side)) {
        if (!may_lack)
            side_make_whole(side);
        return true;
    }
    if (may_lack && number_compare(side->mass, number_integer(1)) < 0)
        return !context_failed(context);
    fail(context, "%s needs a distribution, and %s has mass %s, not 1", comparison->options.name,
         side_name(comparison, index), number_brief(side->mass).text);
    return !number_is_zero(side->mass) &&
           hint(context, "normalize(M) gives the PFA that is proportional to it");
}

static bool prepare_side(Context *context, const Comparison *comparison, size_t index) {
    Operand *side = comparison->sides[index];
    Measure measure = comparison->options.measure;
    // The cross-entropy of a sample asks the model only for the weights of its words.
    bool is_only_scored = measure.kind == MEASURE_CROSS_ENTROPY && comparison->sides[0]->given.sample &&
                          side->length == ANY_LENGTH;
    if (index == 1 && (side == comparison->sides[0] || is_only_scored))
        return true;
    return (side->given.sample || side_find_process(context, side, !is_proportional(measure))) &&
           (!is_logarithmic(measure) || make_distribution(context, comparison, index));
}

static bool check_unsigned(Context *context, const Comparison *comparison, size_t index) {
    if (!comparison->sides[index]->is_signed || comparison->options.measure.kind == MEASURE_LINF)
        return true;
    fail(context, "%s has negative weights, so %s has no bound on the words that it does not look at",
         side_name(comparison, index), comparison->options.name);
    return hint(
        context,
        "l2 and linf take weights of either sign, and a short `length:` lets every word be looked at");
}

static bool refine_estimate(Context *context, Enumeration *enumeration, Estimate *estimate) {
    DistanceOptions options = enumeration->comparison->options;
    double strictness = pow(DEFAULT_TOLERANCE / options.tolerance, 2);
    double work = is_proportional(options.measure)
                      ? WORK_BEFORE_SAMPLING * fmin(strictness, MAX_WORK_MULTIPLE)
                      : WORK_WITHOUT_SAMPLING * fmax(1, fmin(strictness, MAX_ENUMERATION_MULTIPLE));
    bool replaces_closed_form = options.measure.kind == MEASURE_LP && fmod(options.measure.power, 2) == 0;
    double tolerance =
        replaces_closed_form ? fmin(options.tolerance, EVEN_POWER_PRECISION) : options.tolerance;
    if (!enumeration_run(context, enumeration, tolerance, work))
        return false;
    if (comparison_has_missed(enumeration->comparison))
        return true;
    *estimate = enumeration_finish(enumeration, enumeration_totals(enumeration));
    if (options.measure.kind == MEASURE_LINF || enumeration->open.indices.count == 0 ||
        estimate_is_within(*estimate, fmax(options.tolerance, FULL_PRECISION)))
        return true;
    if (!sample_the_rest(context, enumeration, SAMPLING_WORK * fmax(1, fmin(strictness, MAX_WORK_MULTIPLE)),
                         estimate))
        return false;
    if (estimate->method == METHOD_SAMPLING || !is_logarithmic(options.measure) ||
        comparison_has_missed(enumeration->comparison))
        return true;
    return fail_limit(context, "the words are too long to draw enough of them to estimate %s", options.name);
}

static bool estimate_distance(Context *context, Comparison *comparison, Estimate *estimate) {
    SCOPED(Enumeration) enumeration = {0};
    if (!enumeration_start(context, &enumeration, comparison) ||
        !enumeration_run(context, &enumeration, FULL_PRECISION, FIRST_WORK))
        return false;
    Operand *const *sides = comparison->sides;
    Context attempt =
        attempt_context(context, sides[0]->written && sides[1]->written ? INFINITY : MAX_STATES_COMPARED);
    bool equal = false;
    if (!enumeration.sides_differ && comparison->options.measure.kind != MEASURE_CROSS_ENTROPY)
        machines_equal(&attempt, sides[0]->given.model ? sides[0]->given.model : &sides[0]->written->machine,
                       sides[1]->given.model ? sides[1]->given.model : &sides[1]->written->machine, &equal);
    if (!attempt_ended(context, &attempt))
        return false;
    *estimate = known(number_float(0), METHOD_CLOSED_FORM);
    return equal || refine_estimate(context, &enumeration, estimate);
}

static bool estimate_unless_infinite(Context *context, Comparison *comparison, Estimate *estimate) {
    Measure measure = comparison->options.measure;
    for (size_t i = 0; i < 2; i++)
        if (!check_unsigned(context, comparison, i) ||
            !side_find_process(context, comparison->sides[i], !is_proportional(measure)))
            return false;

    if ((is_logarithmic(measure) && !find_missed_word(context, comparison)) ||
        (!comparison_has_missed(comparison) && !estimate_distance(context, comparison, estimate)))
        return false;
    if (comparison_has_missed(comparison))
        *estimate = known(number_float(INFINITY), METHOD_ENUMERATION);
    else if (is_logarithmic(measure) && !comparison->misses_nothing && estimate->method != METHOD_CLOSED_FORM)
        warn(context, "%s is inf if %s gives some rare word 0; none was found, but not all could be checked",
             comparison->options.name, side_name(comparison, 1));
    return true;
}

static bool find_closed_form(Context *context, Comparison *comparison, Number *total, bool *done) {
    Operand *const *sides = comparison->sides;
    bool is_zero = sides[0] == sides[1] && comparison->options.measure.kind != MEASURE_CROSS_ENTROPY;
    if (!is_zero && (sides[0]->given.model || sides[1]->given.model) &&
        !sum_even_power(context, comparison, total, done))
        return false;
    if (*done)
        return true;
    if (!prepare_side(context, comparison, 0) || !prepare_side(context, comparison, 1))
        return false;
    *total = number_float(0);
    *done = is_zero;
    if (!is_zero && !sum_by_chain_rule(context, comparison, total, done))
        return false;
    return number_is_finite(*total) || find_missed_word(context, comparison);
}

static bool compare(Context *context, Comparison *comparison, Estimate *estimate) {
    Number total = number_float(0);
    bool done = false;
    if (!find_closed_form(context, comparison, &total, &done))
        return false;
    Method method = done ? METHOD_CLOSED_FORM : METHOD_ENUMERATION;
    if (!done && !sum_listed(context, comparison, &total, &done))
        return false;
    if (!done)
        return estimate_unless_infinite(context, comparison, estimate);
    *estimate = known(measure_finish(comparison->options.measure, total), method);
    return true;
}

bool measure_distance(Context *context, Distribution a, Distribution b, DistanceOptions options,
                      Estimate *estimate) {
    if (!check_has_words(context, a, options.length, options.name) ||
        !check_has_words(context, b, options.length, options.name))
        return false;
    if (options.length != ANY_LENGTH && options.length > MAX_LENGTH)
        return fail_limit(context, "%s takes a length of at most %d", options.name, MAX_LENGTH);
    SCOPED(Names) *alphabet = names_union(context, distribution_alphabet(a), distribution_alphabet(b));
    bool is_same = a.model == b.model && a.sample == b.sample;
    SCOPED(Operand) first = {0};
    SCOPED(Operand) second = {0};
    Comparison comparison = {options, alphabet, {&first, is_same ? &first : &second}};
    if (alphabet == NULL || !side_open(context, &first, a, options.length, alphabet) ||
        (!is_same && !side_open(context, &second, b, options.length, alphabet)) ||
        !compare(context, &comparison, estimate))
        return false;
    if (!number_is_finite(estimate->value))
        warn(context, "%s is inf because %s gives 0 to %s, which %s has", options.name,
             side_name(&comparison, 1),
             comparison_has_missed(&comparison) ? comparison.missed.text : "a long word",
             side_name(&comparison, 0));
    return keep_going(context);
}
