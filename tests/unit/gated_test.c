#include <string.h>

#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/gated_learner.h"
#include "runtime/model/gated/factors.h"
#include "tests/unit/machines.h"

enum { SYMBOLS = 3, ORDER = 3, START = SYMBOLS + 1 };

static const GatedShape SHAPE = {ORDER, 8, 1, 1};

static Sample *some_words(Context *context, size_t count) {
    SCOPED(Automaton) *source = some_pfa(context, 3, SYMBOLS, false, false);
    return generate(context, AS_MACHINE(source), count, ANY_LENGTH, random_bits(&context->random));
}

static Gated *some_gated(Context *context, const Sample *words) {
    Gated *gated = gated_from_words(context, words, SHAPE);
    for (size_t i = 0; gated && i < gated->network.weight_count; i++)
        gated->weights[i] = (float)(random_uniform(&context->random) - 0.5);
    return gated;
}

static void read_prefix(GatedStep *step, const uint32_t *counts, Word prefix) {
    State state = ngram_start(step->model->trie);
    for (size_t i = 0; i < prefix.length; i++)
        state = trie_advance(step->model->trie, state, prefix.symbols[i]);
    read_factors(step, counts, state, prefix);
}

static double log_probability_of(GatedStep *step, uint32_t event) {
    double sum =
        multiply_factors(step, network_forward(&step->model->network, step->model->weights, &step->signals));
    return log(step->scores[event] / sum);
}

TEST(the_vector_logarithm_and_exponential_are_near_the_true_ones) {
    for (int round = 0; round < 2000; round++) {
        float x = (float)(-80 * pow(random_uniform(&context->random), 3));
        Floats values = (Floats){0} + x;
        take_exponentials(&values, -60);
        CHECK_CLOSE(values[3], exp(fmax(x, -60)), 1e-5);
        values = (Floats){0} + expf(-x);
        take_logarithms(&values);
        CHECK(fabs(values[5] - log((double)expf(-x))) < 1e-6 * (1 - x));
    }
}

// With the start before the word and its stop after it.
static uint32_t event_at(Word word, int place) {
    return place < 0 ? START : place < (int)word.length ? word.symbols[place] : SYMBOLS;
}

// Of the event after the last `length` symbols of the prefix, as Kneser and Ney count it.
static double plain_count(const Sample *words, Word prefix, int length, uint32_t event) {
    bool is_longest = length == ORDER - 1 || length > (int)prefix.length;
    bool came_before[START + 1] = {0};
    double count = 0;
    for (size_t row = 0; row < words->count; row++) {
        Word word = sample_word(words, row);
        for (int place = length - 1; place <= (int)word.length; place++) {
            bool matches = event_at(word, place) == event;
            for (int back = 1; back <= length; back++)
                matches &= event_at(word, place - back) == event_at(prefix, (int)prefix.length - back);
            bool *seen = &came_before[event_at(word, place - length - 1)];
            count += matches && (is_longest || !*seen);
            *seen |= matches;
        }
    }
    return count;
}

static double plain_kneser_ney(const Sample *words, Word prefix, uint32_t event) {
    const double discounts[] = {0, 0.75, 1.2, 1.5};
    double probability = 1.0 / (SYMBOLS + 1);
    for (int length = 0; length < ORDER && length <= (int)prefix.length + 1; length++) {
        double total = 0;
        double weight = 0;
        for (uint32_t other = 0; other <= SYMBOLS; other++) {
            double count = plain_count(words, prefix, length, other);
            double discount = discounts[(int)fmin(count, 3)];
            total += count;
            weight += discount * probability + (other == event ? count - discount : 0);
        }
        probability = total > 0 ? weight / total : probability;
    }
    return probability;
}

static void check_is_kneser_ney(GatedStep *step, const Sample *words, Word prefix) {
    double weights[SYMBOLS + 1] = {1, 1, 1, 1};
    for (uint32_t entry = step->starts[CACHE_FACTORS]; entry < step->starts[step->factor_count]; entry++)
        weights[step->events[entry]] *= exp((double)step->log_weights[entry]);
    for (uint32_t event = 0; event <= SYMBOLS; event++)
        CHECK_CLOSE(weights[event] / (weights[0] + weights[1] + weights[2] + weights[3]),
                    plain_kneser_ney(words, prefix, event), 1e-4);
}

TEST(the_orders_multiply_to_kneser_ney_with_and_without_a_word) {
    SCOPED(Sample) *prefixes = all_words(context, SYMBOLS, 3);
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Sample) *words = some_words(context, 6);
        SCOPED(Sample) *others = sample_select(context, words, (uint32_t[]){1, 2, 3, 4, 5}, 5);
        SCOPED(Gated) *gated = some_gated(context, words);
        SCOPED_MEMORY GatedStep *step = gated_step_create(context, gated);
        for (int is_left_out = 0; is_left_out < 2; is_left_out++) {
            Word first = sample_word(words, 0);
            count_events(gated->trie, gated->counts, ngram_start(gated->trie), first,
                         (ArcRange){0, (uint32_t)first.length + 1}, -is_left_out);
            for (size_t row = 0; row < prefixes->count; row++) {
                read_prefix(step, gated->counts, sample_word(prefixes, row));
                check_is_kneser_ney(step, is_left_out ? others : words, sample_word(prefixes, row));
            }
        }
    }
}

// A unit that turns on or off within the nudge spoils the difference, which is rare.
TEST(the_gradient_agrees_with_finite_differences) {
    FOR_EACH_SEED(seed, 4) {
        SCOPED(Sample) *words = some_words(context, 10);
        SCOPED(Gated) *gated = some_gated(context, words);
        SCOPED_MEMORY GatedStep *step = gated_step_create(context, gated);
        SCOPED_MEMORY float *gradient = ALLOCATE(context, gated->network.weight_count, float);
        read_prefix(step, gated->counts, (Word){(Symbol[]){0, 1, 2, 0, 1}, 5});
        float *outputs = network_forward(&gated->network, gated->weights, &step->signals);
        differentiate_product(step, multiply_factors(step, outputs), seed % (SYMBOLS + 1), outputs);
        network_backward(&gated->network, gated->weights, &step->signals, gradient);
        size_t large = 0;
        size_t wrong = 0;
        for (size_t i = 0; i < gated->network.weight_count; i++) {
            const float nudge = 1.0F / 512;
            gated->weights[i] -= nudge;
            double below = log_probability_of(step, seed % (SYMBOLS + 1));
            gated->weights[i] += 2 * nudge;
            double above = log_probability_of(step, seed % (SYMBOLS + 1));
            gated->weights[i] -= nudge;
            large += fabsf(gradient[i]) > 0.02F;
            wrong += fabs((below - above) / (2 * nudge) - gradient[i]) > 2e-3;
        }
        CHECK(large > 100 && wrong < large / 20);
    }
}

TEST(a_state_holds_all_that_a_long_prefix_decides) {
    SCOPED(Sample) *words = some_words(context, 30);
    SCOPED(Gated) *gated = some_gated(context, words);
    SCOPED_MEMORY GatedStep *step = gated_step_create(context, gated);
    char text[3 * HISTORY + 1] = {0};
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)('a' + random_below(&context->random, SYMBOLS));
    SCOPED(Sample) *test = sample_from(context, SYMBOLS, text);
    Word word = sample_word(test, 0);
    double expected = 0;
    for (size_t length = 0; length <= word.length; length++) {
        read_prefix(step, gated->counts, (Word){word.symbols, length});
        expected += log_probability_of(step, event_at(word, (int)length));
    }
    double loglik = 0;
    REQUIRE(log_likelihood(context, AS_MACHINE(gated), test, &loglik));
    CHECK_CLOSE(loglik, expected, 1e-9);
}

TEST(threads_do_not_change_a_gated_product) {
    SCOPED(Sample) *words = some_words(context, 300);
    GatedOptions options = {{ORDER, 8, 3, 1}, 4, 1};
    context->limits.threads = 1;
    SCOPED(Machine) *first = learn_gated(context, words, &options);
    context->limits.threads = 2;
    SCOPED(Machine) *second = learn_gated(context, words, &options);
    REQUIRE(first && second);
    CHECK(memcmp(as_gated(first)->weights, as_gated(second)->weights,
                 3 * as_gated(first)->network.weight_count * sizeof(float)) == 0);
}
