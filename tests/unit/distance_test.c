#include "runtime/measure/distance.h"

#include <string.h>

#include "runtime/algebra/combine.h"
#include "runtime/model/factored.h"
#include "runtime/model/rewrite.h"
#include "tests/unit/machines.h"

static const Measure measures[] = {{MEASURE_CROSS_ENTROPY}, {MEASURE_KL},    {MEASURE_HELLINGER},
                                   {MEASURE_TRIANGLE},      {MEASURE_L1},    {MEASURE_LP, 3},
                                   {MEASURE_LP, 4},         {MEASURE_LP, 6}, {MEASURE_LINF}};

static Distribution of(const Automaton *model) {
    return (Distribution){.model = &model->machine};
}

static Estimate estimate_of(Context *context, Distribution a, Distribution b, Measure measure, size_t length,
                            double tolerance) {
    DistanceOptions options = {"the measure", measure, length, tolerance, random_bits(&context->random)};
    Estimate estimate = {0};
    report_check(measure_distance(context, a, b, options, &estimate), __FILE__, __LINE__, "%s",
                 context->error.message);
    return estimate;
}

static double value_of(Context *context, const Automaton *a, const Automaton *b, Measure measure) {
    return number_to_double(estimate_of(context, of(a), of(b), measure, ANY_LENGTH, DEFAULT_TOLERANCE).value);
}

// The definitions as a textbook has them, for `count` words that share the two weights.
static double add_by_definition(Measure measure, double total, double count, double p, double q) {
    switch (measure.kind) {
    case MEASURE_CROSS_ENTROPY: return p == 0 ? total : total - count * p * log(q);
    case MEASURE_KL: return p == 0 ? total : total + count * p * log(p / q);
    case MEASURE_HELLINGER: return total + count * pow(sqrt(p) - sqrt(q), 2) / 2;
    case MEASURE_TRIANGLE: return p + q == 0 ? total : total + count * (p - q) * (p - q) / (p + q);
    case MEASURE_LINF: return fmax(total, fabs(p - q));
    default: return total + count * pow(fabs(p - q), measure.kind == MEASURE_LP ? measure.power : 1);
    }
}

static double root_by_definition(Measure measure, double total) {
    if (measure.kind == MEASURE_HELLINGER)
        return sqrt(total);
    return measure.kind == MEASURE_LP ? pow(total, 1.0 / measure.power) : total;
}

static double *weights_at(Context *context, Distribution side, const Sample *words, size_t length,
                          bool whole) {
    SCOPED(Machine) *floats = side.model ? machine_convert(context, side.model, false) : NULL;
    SCOPED_NUMBERS Number *weights =
        distribution_weights(context, (Distribution){floats, side.sample}, words);
    double *doubles = ALLOCATE(context, words->count, double);
    double total = 0;
    for (size_t row = 0; row < words->count; row++)
        if (length == ANY_LENGTH || sample_word(words, row).length == length)
            total += doubles[row] = number_to_double(weights[row]);
    for (size_t row = 0; whole && total > 0 && row < words->count; row++)
        doubles[row] /= total;
    return doubles;
}

static double sum_over(Context *context, const Sample *words, Distribution a, Distribution b, Measure measure,
                       size_t length) {
    bool whole = length != ANY_LENGTH && measure.kind <= MEASURE_KL;
    SCOPED_MEMORY double *p = weights_at(context, a, words, length, whole);
    SCOPED_MEMORY double *q = weights_at(context, b, words, length, whole);
    double total = 0;
    for (size_t row = 0; row < words->count; row++)
        total = add_by_definition(measure, total, 1, p[row], q[row]);
    return root_by_definition(measure, total);
}

static bool covers(Estimate estimate, double truth, double slack) {
    return number_to_double(estimate.low) - slack <= truth &&
           truth <= number_to_double(estimate.high) + slack;
}

static void check_covers(Estimate estimate, double truth, Measure measure) {
    report_check(covers(estimate, truth, 1e-8) && estimate_is_within(estimate, DEFAULT_TOLERANCE), __FILE__,
                 __LINE__, "measure %d: %.12g is not in [%.12g, %.12g], or that is too wide", measure.kind,
                 truth, number_to_double(estimate.low), number_to_double(estimate.high));
}

// It goes on with probability at most 1/10, so that words of more than 10 symbols weigh under 1e-11
// together.
static Automaton *brief_pfa(Context *context, uint32_t states, bool deterministic) {
    SCOPED(Automaton) *model = some_pfa(context, states, 2, deterministic, false);
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT, .promise = PROMISE_PFA};
    for (uint32_t start = 0; start < model->start_count; start++)
        builder_add_start(context, &builder, model->starts[start], start_weight(model, start));
    for (State state = 0; state < states; state++) {
        Number stop = number_integer(1);
        FOR_EACH_ARC(arc, model, state) {
            Number weight = number_multiply(arc_weight(model, arc), number_ratio(1, 10));
            builder_add_arc(context, &builder, state, model->symbols[arc], model->targets[arc], weight);
            stop = number_subtract(stop, weight);
        }
        builder_add_final(context, &builder, state, stop);
    }
    return builder_finish(context, &builder, model->machine.alphabet);
}

static bool has_closed_form(Measure measure, const Automaton *a, const Automaton *b) {
    if (measure.kind == MEASURE_LP)
        return measure.power != 3;
    return measure.kind <= MEASURE_HELLINGER && b->machine.is_deterministic &&
           (a->machine.is_deterministic || measure.kind == MEASURE_CROSS_ENTROPY);
}

TEST(every_measure_agrees_with_a_sum_over_words) {
    SCOPED(Sample) *words = all_words(context, 2, 10);
    FOR_EACH_SEED(seed, 8) {
        SCOPED(Automaton) *a = brief_pfa(context, 1 + seed % 3, seed & 1);
        SCOPED(Automaton) *exact = brief_pfa(context, 2, seed & 2);
        SCOPED(Automaton) *b =
            automaton_with_weights(context, exact, seed & 4 ? WEIGHTS_FLOAT : WEIGHTS_EXACT);
        for (size_t i = 0; i < COUNT_OF(measures); i++) {
            Estimate estimate =
                estimate_of(context, of(a), of(b), measures[i], ANY_LENGTH, DEFAULT_TOLERANCE);
            check_covers(estimate, sum_over(context, words, of(a), of(b), measures[i], ANY_LENGTH),
                         measures[i]);
            CHECK(!has_closed_form(measures[i], a, b) || estimate.method == METHOD_CLOSED_FORM);
        }
        check_covers(estimate_of(context, of(a), of(a), measures[0], ANY_LENGTH, DEFAULT_TOLERANCE),
                     sum_over(context, words, of(a), of(a), measures[0], ANY_LENGTH), measures[0]);
    }
}

TEST(distances_take_any_mass) {
    SCOPED(Sample) *words = all_words(context, 2, 10);
    FOR_EACH_SEED(seed, 6) {
        SCOPED(Automaton) *first = brief_pfa(context, 2, seed & 1);
        SCOPED(Automaton) *second = brief_pfa(context, 2, true);
        SCOPED(Automaton) *a = automaton_scale(context, first, number_ratio(seed - 1, 2));
        SCOPED(Automaton) *b = automaton_intersect(context, second, second);
        for (size_t i = 2; i < COUNT_OF(measures); i++)
            check_covers(estimate_of(context, of(a), of(b), measures[i], ANY_LENGTH, DEFAULT_TOLERANCE),
                         sum_over(context, words, of(a), of(b), measures[i], ANY_LENGTH), measures[i]);
        check_covers(estimate_of(context, of(second), of(b), measures[0], ANY_LENGTH, DEFAULT_TOLERANCE),
                     sum_over(context, words, of(second), of(b), measures[0], ANY_LENGTH), measures[0]);
    }
}

TEST(linf_and_even_powers_take_negative_weights) {
    SCOPED(Sample) *words = all_words(context, 2, 10);
    FOR_EACH_SEED(seed, 4) {
        SCOPED(Automaton) *first = brief_pfa(context, 2, false);
        SCOPED(Automaton) *second = brief_pfa(context, 2, true);
        SCOPED(Automaton) *a = automaton_subtract(context, first, second);
        SCOPED(Automaton) *b = automaton_scale(context, a, number_ratio(-1, seed));
        for (size_t i = 6; i < COUNT_OF(measures); i++)
            check_covers(estimate_of(context, of(a), of(b), measures[i], ANY_LENGTH, DEFAULT_TOLERANCE),
                         sum_over(context, words, of(a), of(b), measures[i], ANY_LENGTH), measures[i]);
    }
}

TEST(a_sample_serves_on_either_side) {
    SCOPED(Sample) *words = all_words(context, 2, 10);
    SCOPED(Sample) *sample = sample_from(context, 2, "_ _ _ a a b ab bba");
    SCOPED(Sample) *other = sample_from(context, 2, "_ a b b ab bba aaa");
    FOR_EACH_SEED(seed, 6) {
        SCOPED(Automaton) *model = brief_pfa(context, 2, seed & 1);
        Distribution sides[] = {{.sample = sample}, seed == 1 ? (Distribution){.sample = other} : of(model)};
        for (size_t i = 0; i < 2 * COUNT_OF(measures); i++) {
            Distribution a = sides[i % 2];
            Distribution b = sides[1 - i % 2];
            Measure measure = measures[i / 2];
            check_covers(estimate_of(context, a, b, measure, ANY_LENGTH, DEFAULT_TOLERANCE),
                         sum_over(context, words, a, b, measure, ANY_LENGTH), measure);
        }
    }
}

TEST(one_length_comes_out_exactly) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    FOR_EACH_SEED(seed, 48) {
        SCOPED(Automaton) *a = some_pfa(context, 3, 2, seed & 1, seed & 4);
        SCOPED(Automaton) *b = some_pfa(context, 2, 2, seed & 2, seed & 8);
        for (size_t i = 0; i < COUNT_OF(measures); i++) {
            Estimate estimate = estimate_of(context, of(a), of(b), measures[i], seed % 6, DEFAULT_TOLERANCE);
            check_covers(estimate, sum_over(context, words, of(a), of(b), measures[i], seed % 6),
                         measures[i]);
            CHECK(number_equal(estimate.low, estimate.high));
        }
    }
}

// One state with two loops, written with two states so that no closed form is seen.
static Automaton *disguised_loops(Context *context, const double *probabilities) {
    SCOPED(Names) *alphabet = letters(context, 2);
    SCOPED(Builder) builder = {.weights = WEIGHTS_FLOAT};
    builder_add_start(context, &builder, 0, number_float(1));
    for (State state = 0; state < 2; state++) {
        builder_add_final(context, &builder, state, number_float(probabilities[2]));
        for (uint32_t arc = 0; arc < 4; arc++)
            builder_add_arc(context, &builder, state, arc / 2, arc % 2,
                            number_float(probabilities[arc / 2] / 2));
    }
    return builder_finish(context, &builder, alphabet);
}

// Words with the same counts of a and b weigh the same.
static double sum_over_counts(Measure measure, const double *p, const double *q, size_t length) {
    double total = 0;
    bool has_length = length != ANY_LENGTH;
    for (size_t n = has_length ? length : 0; n <= (has_length ? length : 120); n++) {
        double count = 1;
        for (size_t k = 0; k <= n; count = count * (double)(n - k) / (double)(k + 1), k++)
            total = add_by_definition(
                measure, total, count,
                pow(p[0], (double)k) * pow(p[1], (double)(n - k)) * (has_length ? 1 : p[2]),
                pow(q[0], (double)k) * pow(q[1], (double)(n - k)) * (has_length ? 1 : q[2]));
    }
    return root_by_definition(measure, total);
}

static size_t count_misses(Context *context, const double *p, const double *q, size_t length,
                           Measure measure) {
    SCOPED(Automaton) *a = disguised_loops(context, p);
    SCOPED(Automaton) *b = disguised_loops(context, q);
    double truth = sum_over_counts(measure, p, q, length);
    size_t misses = 0;
    for (size_t run = 0; run < 5; run++) {
        Estimate estimate = estimate_of(context, of(a), of(b), measure, length, 0.04);
        CHECK(estimate.method == METHOD_SAMPLING && estimate_is_within(estimate, 0.04));
        CHECK_CLOSE(number_to_double(estimate.value), truth, 0.08);
        misses += !covers(estimate, truth, 0);
    }
    return misses;
}

// At 99%, more than 3 misses in 50 have a probability of 0.2%.
TEST(sampled_intervals_cover_the_truth) {
    size_t misses = 0;
    context->limits.threads = 1;
    for (size_t i = 0; measures[i].kind != MEASURE_LP; i++) {
        misses += count_misses(context, (double[]){0.5, 0.38, 0.12}, (double[]){0.36, 0.5, 0.14}, ANY_LENGTH,
                               measures[i]);
        misses += count_misses(context, (double[]){0.5, 0.5, 0}, (double[]){0.4, 0.6, 0}, 24, measures[i]);
    }
    CHECK(misses <= 3);
}

// It may have dead ends, since the factors lack some arcs.
static Machine *some_product(Context *context) {
    SCOPED(Automaton) *first = brief_pfa(context, 4, true);
    SCOPED(Automaton) *second = some_pfa(context, 3, 2, true, false);
    SCOPED(Automaton) *filter = automaton_from(
        context, WEIGHTS_NONE, 2, "start 0; 0 a 1; 0 b 2; 1 a 0; 1 b 2; 2 b 0; final 0; final 1");
    return AS_MACHINE(factored_create(context, (Automaton *[]){first, second, filter}, 3));
}

TEST(a_product_that_cannot_be_expanded_is_estimated) {
    FOR_EACH_SEED(seed, 6) {
        SCOPED(Machine) *a = some_product(context);
        SCOPED(Machine) *b = some_product(context);
        for (size_t i = 2; i < COUNT_OF(measures); i++) {
            size_t length = seed % 3 ? ANY_LENGTH : 4;
            context->limits.max_states = DEFAULT_MAX_STATES;
            Estimate truth =
                estimate_of(context, (Distribution){a}, (Distribution){b}, measures[i], length, 0.01);
            context->limits.max_states = 4;
            Estimate estimate =
                estimate_of(context, (Distribution){a}, (Distribution){b}, measures[i], length, 0.05);
            CHECK(covers(estimate, number_to_double(truth.value),
                         number_to_double(number_subtract(truth.high, truth.low)) + 1e-12));
            CHECK(estimate_is_within(estimate, 0.05));
        }
        context->limits.max_states = DEFAULT_MAX_STATES;
    }
}

TEST(threads_do_not_change_an_estimate) {
    SCOPED(Automaton) *a = disguised_loops(context, (double[]){0.5, 0.45, 0.05});
    SCOPED(Automaton) *b = disguised_loops(context, (double[]){0.4, 0.5, 0.1});
    Estimate estimates[2];
    for (size_t i = 0; i < 2; i++) {
        context->limits.threads = i == 0 ? 1 : 4;
        context->random = random_stream(1, 0);
        estimates[i] = estimate_of(context, of(a), of(b), (Measure){MEASURE_L1}, ANY_LENGTH, 0.01);
    }
    CHECK(estimates[0].method == METHOD_SAMPLING);
    CHECK_NUMBER(estimates[1].value, estimates[0].value);
}

TEST(equal_models_are_at_distance_zero) {
    FOR_EACH_SEED(seed, 4) {
        SCOPED(Automaton) *model = some_pfa(context, 2, 2, seed & 1, false);
        SCOPED(Automaton) *third = automaton_scale(context, model, number_ratio(1, 3));
        SCOPED(Automaton) *rest = automaton_scale(context, model, number_ratio(2, 3));
        SCOPED(Automaton) *mixture = automaton_add(context, third, rest);
        for (size_t i = 1; i < COUNT_OF(measures); i++)
            CHECK(value_of(context, model, mixture, measures[i]) == 0);
    }
}

static Automaton *nudged(Context *context, const Automaton *model, const Automaton *other, Number share) {
    SCOPED_NUMBER Number rest = number_subtract(number_integer(1), share);
    SCOPED(Automaton) *most = automaton_scale(context, model, rest);
    SCOPED(Automaton) *little = automaton_scale(context, other, share);
    return automaton_add(context, most, little);
}

// Mixing a share of another model in moves a model that share of the way.
TEST(even_powers_keep_their_digits_at_tiny_distances) {
    FOR_EACH_SEED(seed, 6) {
        SCOPED(Automaton) *a = some_pfa(context, 1 + seed % 3, 2, seed & 1, false);
        SCOPED(Automaton) *b = some_pfa(context, 2, 2, false, false);
        SCOPED_NUMBER Number share = number_power(number_integer(10), -4 * (int64_t)seed);
        SCOPED(Automaton) *near = nudged(context, a, b, share);
        CHECK_CLOSE(value_of(context, a, near, (Measure){MEASURE_LP, 4}),
                    value_of(context, a, b, (Measure){MEASURE_LP, 4}) * number_to_double(share), 1e-9);
    }
}

// A step costs 4e-24 to first order, and a word has two of them on average.
TEST(kl_and_hellinger_keep_their_digits_at_tiny_distances) {
    SCOPED(Automaton) *a =
        automaton_from(context, WEIGHTS_EXACT, 2, "start 0; 0 a 0 1/4; 0 b 0 1/4; final 0 1/2");
    SCOPED(Automaton) *b = automaton_from(context, WEIGHTS_EXACT, 2,
                                          "start 0; 0 a 0 0.250000000001; 0 b 0 0.249999999999; final 0 1/2");
    CHECK_CLOSE(value_of(context, a, b, (Measure){MEASURE_KL}), 8e-24, 1e-9);
    CHECK_CLOSE(value_of(context, a, b, (Measure){MEASURE_HELLINGER}), sqrt(2e-24), 1e-9);
}

TEST(a_loop_near_one_keeps_its_entropy) {
    SCOPED(Automaton) *slow =
        automaton_from(context, WEIGHTS_EXACT, 1, "start 0; 0 a 0 0.99999999999999999999; final 0 1e-20");
    CHECK_CLOSE(value_of(context, slow, slow, measures[0]), 1 + 20 * log(10), 1e-12);
}

// One word in a million has a million symbols, and those add log(2) to the entropy of the others.
TEST(rare_long_words_are_within_the_interval) {
    SCOPED(Automaton) *model = automaton_from(context, WEIGHTS_EXACT, 3,
                                              "start 0; 0 a 0 1/4; 0 b 0 1/4; 0 c 1 5e-7; final 0 0.4999995;"
                                              "1 a 1 0.4999995; 1 b 1 0.4999995; final 1 1e-6");
    SCOPED(Automaton) *same = nudged(context, model, model, number_ratio(1, 2));
    double truth = value_of(context, model, model, measures[0]);
    CHECK_CLOSE(truth, 4 * log(2), 1e-4);
    Estimate estimate = estimate_of(context, of(same), of(same), measures[0], ANY_LENGTH, 2);
    CHECK(estimate.method == METHOD_SAMPLING && covers(estimate, truth, 0));
}

TEST(a_missed_word_is_found_however_rare) {
    SCOPED(Automaton) *a = automaton_from(context, WEIGHTS_EXACT, 2,
                                          "start 0 1/2; start 1 1/2; 0 a 0 1/2; final 0 1/2;"
                                          "1 a 2 1e-30; final 1 0.999999999999999999999999999999; 2 b 0");
    SCOPED(Automaton) *b =
        automaton_from(context, WEIGHTS_EXACT, 2,
                       "start 0 1/2; start 1 1/2; 0 a 0 1/3; final 0 2/3; 1 b 1 1/2; final 1 1/2");
    CHECK(isinf(value_of(context, a, b, (Measure){MEASURE_KL})));
    CHECK(strstr(received_messages(), "\"ab\"") != NULL);
}

TEST(a_failed_allocation_is_an_error_and_leaks_nothing) {
    SCOPED(Automaton) *a = automaton_from(context, WEIGHTS_EXACT, 1, "start 0; 0 a 0 1/9; final 0 8/9");
    SCOPED(Automaton) *b = automaton_from(context, WEIGHTS_EXACT, 1, "start 0; 0 a 0 1/8; final 0 7/8");
    for (size_t i = 0; i < 2 * COUNT_OF(measures); i++) {
        DistanceOptions options = {"the measure", measures[i / 2], i % 2 ? 2 : ANY_LENGTH, DEFAULT_TOLERANCE};
        bool measured = false;
        for (long successes = 0; !measured; successes++) {
            memory_fail_after(successes);
            measured = measure_distance(context, of(a), of(b), options, &(Estimate){0});
            memory_fail_after(-1);
            CHECK(measured != context_failed(context));
            context_clear_error(context);
        }
    }
}
