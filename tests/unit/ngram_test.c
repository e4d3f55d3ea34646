#include <stdio.h>
#include <string.h>

#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/ngram_learner.h"
#include "runtime/model/ngram.h"
#include "runtime/model/sample_builder.h"
#include "tests/unit/learning.h"

// The plain computation writes a word as "^ab$" and counts substrings.
enum { ROWS = 60, LONGEST = 12, ORDER = 3 };
static const char EVENTS[] = "abcdefg$";
static const char PREDECESSORS[] = "^abcdefg";

typedef struct {
    char rows[ROWS][LONGEST + 3];
    size_t count;
    double discounts[ORDER + 1][4];
} Plain;

// Early letters are likelier, so that counts of every size occur. The last letter never does.
static Sample *random_words(Context *context, Plain *plain, size_t count) {
    SCOPED(Names) *alphabet = letters(context, strlen(EVENTS) - 1);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    *plain = (Plain){.count = count};
    for (size_t row = 0; row < count; row++) {
        char *text = plain->rows[row];
        size_t length = random_below(&context->random, LONGEST / 2);
        for (size_t i = 1; i <= length; i++)
            text[i] = EVENTS[random_below(&context->random, 1 + random_below(&context->random, 6))];
        text[0] = '^';
        text[length + 1] = '$';
        sample_builder_add_text(context, &builder, text + 1, length, SPLIT_CHARS);
        sample_builder_end_row(context, &builder, number_integer(1), NULL);
    }
    return sample_builder_finish(context, &builder);
}

static double occurrences(const Plain *plain, const char *gram) {
    double count = 0;
    for (size_t row = 0; row < plain->count; row++)
        for (const char *at = strstr(plain->rows[row], gram); at; at = strstr(at + 1, gram))
            count++;
    return count;
}

static double plain_count(const Plain *plain, NgramSmoothing smoothing, const char *history, char event) {
    char gram[ORDER + 3];
    snprintf(gram, sizeof gram, "?%s%c", history, event);
    if (smoothing != SMOOTHING_KNESER_NEY || strlen(history) + 1 == ORDER || history[0] == '^')
        return occurrences(plain, gram + 1);
    double count = 0;
    for (const char *before = PREDECESSORS; *before; before++) {
        gram[0] = *before;
        count += occurrences(plain, gram) > 0;
    }
    return count;
}

// Returns how many orders have discounts of their own.
static int find_plain_discounts(Plain *plain) {
    int estimated = 0;
    for (int length = 1, histories = 1; length <= ORDER; length++, histories *= 8) {
        double n[6] = {0};
        for (int code = 0; code < histories; code++) {
            char history[] = {PREDECESSORS[code % 8], PREDECESSORS[code / 8], 0};
            history[length - 1] = 0;
            for (const char *event = EVENTS; *event; event++)
                n[(int)fmin(5, plain_count(plain, SMOOTHING_KNESER_NEY, history, *event))]++;
        }
        double y = n[1] / (n[1] + 2 * n[2]);
        double own[] = {0, 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]};
        bool is_valid = n[1] * n[2] * n[3] * n[4] > 0 && own[2] > 1e-9 && own[3] > 1e-9;
        memcpy(plain->discounts[length], is_valid ? own : (double[]){0, 0.5, 1, 1.5}, sizeof own);
        estimated += is_valid;
    }
    return estimated;
}

static double plain_probability(const Plain *plain, NgramSmoothing smoothing, const char *history,
                                char event) {
    const double *discounts = plain->discounts[strlen(history) + 1];
    double total = 0;
    double kinds = 0;
    double discounted = 0;
    for (const char *other = EVENTS; *other; other++) {
        double count = plain_count(plain, smoothing, history, *other);
        total += count;
        kinds += count > 0;
        discounted += discounts[(int)fmin(count, 3)];
    }
    double count = plain_count(plain, smoothing, history, event);
    if (smoothing == SMOOTHING_ADDITIVE)
        return (count + 0.25) / (total + 0.25 * 8);
    double lower = *history ? plain_probability(plain, smoothing, history + 1, event) : 1.0 / 8;
    if (total == 0)
        return lower;
    if (smoothing == SMOOTHING_WITTEN_BELL)
        return (count + kinds * lower) / (total + kinds);
    if (smoothing == SMOOTHING_ABSOLUTE)
        return (fmax(0, count - 0.25) + 0.25 * kinds * lower) / total;
    return (count - discounts[(int)fmin(count, 3)] + discounted * lower) / total;
}

static void check_formula(Context *context, const Plain *plain, const Sample *sample,
                          NgramSmoothing smoothing) {
    SCOPED(Machine) *model =
        learn_ngram(context, sample, &(NgramOptions){ORDER, smoothing, number_ratio(1, 4)});
    REQUIRE(model != NULL);
    CHECK(model->is_exact == (smoothing != SMOOTHING_KNESER_NEY));
    for (int trial = 0; trial < 8; trial++) {
        Symbol prefix[4];
        char text[6] = "^";
        size_t length = (size_t)trial % 4;
        for (size_t i = 0; i < length; i++)
            text[i + 1] = EVENTS[prefix[i] = (Symbol)random_below(&context->random, trial < 4 ? 3 : 7)];
        const char *history = length == 0 ? text : text + length - 1;
        SCOPED_NUMBERS Number *probabilities = predict(context, model, (Word){prefix, length});
        for (size_t event = 0; event < 8; event++)
            CHECK_CLOSE(number_to_double(probabilities[event]),
                        plain_probability(plain, smoothing, history, EVENTS[event]), 1e-12);
    }
}

TEST(each_smoothing_follows_its_formula) {
    int estimated = 0;
    FOR_EACH_SEED(seed, 6) {
        Plain plain;
        SCOPED(Sample) *sample = random_words(context, &plain, seed == 1 ? 2 : ROWS);
        estimated += find_plain_discounts(&plain);
        for (NgramSmoothing smoothing = 0; smoothing <= SMOOTHING_ADDITIVE; smoothing++)
            if (smoothing != SMOOTHING_GOOD_TURING)
                check_formula(context, &plain, sample, smoothing);
    }
    CHECK(estimated > 3);
}

static Sample *reweighted(Context *context, const Sample *sample, Number weight) {
    SCOPED(SampleBuilder) builder = {.declared = sample->alphabet};
    for (size_t row = 0; row < sample->count; row++)
        sample_builder_add_row(context, &builder, sample_word(sample, row), weight, NULL);
    return sample_builder_finish(context, &builder);
}

static void check_distribution(Context *context, const Sample *sample, const NgramOptions *options) {
    SCOPED(Machine) *model = learn_ngram(context, sample, options);
    CHECK_CLOSE(mass_as_double(context, model), 1, 1e-9);
    SCOPED(Sample) *words = all_words(context, 3, 2);
    SCOPED_NUMBERS Number *weights = word_weights(context, model, words);
    for (size_t row = 0; row < words->count; row++)
        CHECK(number_sign(weights[row]) > 0);
}

TEST(tiny_samples_and_fractional_weights_give_every_word_a_share_of_mass_1) {
    static const char *const samples[] = {"_", "a", "aaaaaa", "ab ab ba abb _"};
    const Number weights[] = {number_integer(1), number_ratio(1, 7), number_float(2.5), number_integer(1000)};
    for (size_t i = 0; i < COUNT_OF(samples) * COUNT_OF(weights); i++) {
        SCOPED(Sample) *plain = sample_from(context, 3, samples[i / COUNT_OF(weights)]);
        SCOPED(Sample) *sample = reweighted(context, plain, weights[i % COUNT_OF(weights)]);
        for (size_t order = 1; order <= 5; order += order)
            for (NgramSmoothing smoothing = 0; smoothing <= SMOOTHING_ADDITIVE; smoothing++)
                check_distribution(context, sample, &(NgramOptions){order, smoothing, number_integer(1)});
    }
}

TEST(a_weight_near_a_whole_number_gives_nearly_its_model) {
    Plain plain;
    SCOPED(Sample) *sample = random_words(context, &plain, ROWS);
    for (int side = -1; side <= 1; side += 2) {
        SCOPED(Sample) *near = reweighted(context, sample, number_float(1 + side * 1e-12));
        SCOPED(Machine) *a = learn_ngram(context, sample, &(NgramOptions){.order = 3});
        SCOPED(Machine) *b = learn_ngram(context, near, &(NgramOptions){.order = 3});
        CHECK(distance_between(context, a, b) < 1e-6);
    }
}

TEST(a_bigram_target_is_recovered_as_the_sample_grows) {
    SCOPED(Automaton) *target = automaton_from(
        context, WEIGHTS_FLOAT, 2,
        "start 0; 0 a 1 0.9; 0 b 2 0.1; 1 a 1 0.1; 1 b 2 0.6; 2 a 1 0.5; final 1 0.3; final 2 0.5");
    SCOPED(Sample) *few = generate(context, &target->machine, 50, ANY_LENGTH, 1);
    SCOPED(Sample) *many = generate(context, &target->machine, 30000, ANY_LENGTH, 2);
    for (NgramSmoothing smoothing = 0; smoothing <= SMOOTHING_ADDITIVE; smoothing++) {
        NgramOptions options = {2, smoothing, number_integer(1), .floats = true};
        SCOPED(Machine) *rough = learn_ngram(context, few, &options);
        SCOPED(Machine) *close = learn_ngram(context, many, &options);
        double distance = distance_between(context, &target->machine, close);
        CHECK(distance < 0.01 && distance < distance_between(context, &target->machine, rough));
    }
}

TEST(converting_between_exact_and_float_keeps_the_model) {
    SCOPED(Sample) *sample = sample_from(context, 2, "ab abb ba _ aab");
    SCOPED(Machine) *exact = learn_ngram(context, sample, &(NgramOptions){3, SMOOTHING_WITTEN_BELL});
    SCOPED(Machine) *rounded = machine_convert(context, exact, false);
    SCOPED(Machine) *back = machine_convert(context, rounded, true);
    CHECK(!rounded->is_exact && back->is_exact);
    CHECK(distance_between(context, exact, back) < 1e-12);
}

TEST(only_states_that_back_off_count_towards_a_huge_expansion) {
    SCOPED(Sample) *sample = sample_from(context, 20, "abc");
    SCOPED(Machine) *sparse = learn_ngram(context, sample, &(NgramOptions){3, SMOOTHING_ADDITIVE});
    SCOPED(Machine) *dense = learn_ngram(context, sample, &(NgramOptions){.order = 3});
    context->limits.max_states = 10;
    CHECK(ngram_check_expansion(context, as_ngram(sparse)));
    CHECK(!ngram_check_expansion(context, as_ngram(dense)));
    CHECK_ERROR("about 160 arcs");
}

static Machine *attempt_ngram(Context *context, const void *sample) {
    return learn_ngram(context, sample, &(NgramOptions){.order = 3});
}

TEST(learning_ngrams_survives_each_failed_allocation) {
    SCOPED(Sample) *sample = sample_from(context, 2, "ab abb ba _ aab");
    check_every_allocation(context, attempt_ngram, sample);
}
