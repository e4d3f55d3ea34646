// Each class against its definition, worked out on plain strings over a, b and c.

#include <stdio.h>
#include <string.h>

#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/classes/learner.h"
#include "runtime/learn/classes/structure_machine.h"
#include "tests/unit/machines.h"

enum { SYMBOLS = 3, LONGEST = 24, LINE = 256, TEST_LENGTH = 5 };

static const ClassTerm terms[] = {
    {TERM_SL, 1}, {TERM_SL, 2}, {TERM_SL, 4}, {TERM_TSL, 2}, {TERM_TSL, 3},    {TERM_SP, 1},
    {TERM_SP, 2}, {TERM_SP, 3}, {TERM_PT, 2}, {TERM_PT, 3},  {TERM_SLP, 2, 2}, {TERM_SLP, 3, 1},
};

// The tier is a and b.
static ModelClass *class_for(Context *context, ClassTerm term) {
    SCOPED(Names) *tier = letters(context, 2);
    term.tier = term.kind == TERM_TSL ? tier : NULL;
    return class_of_term(context, term);
}

static bool has_subsequence(const char *text, const char *wanted) {
    for (; *text && *wanted; text++)
        wanted += *text == *wanted;
    return *wanted == '\0';
}

static const char *last_symbols(const char *text, size_t count) {
    return strlen(text) > count ? text + strlen(text) - count : text;
}

// The strings over a, b and c, shortest first, starting with the empty one.
static const char *nth_string(size_t number, char *buffer) {
    char *start = buffer + LONGEST - 1;
    for (*start = '\0'; number > 0; number = (number - 1) / SYMBOLS)
        *--start = (char)('a' + (number - 1) % SYMBOLS);
    return start;
}

static size_t strings_shorter_than(size_t length) {
    return length == 0 ? 0 : 1 + SYMBOLS * strings_shorter_than(length - 1);
}

static size_t plain_factor_count(ClassTerm term) {
    if (term.kind == TERM_SP)
        return strings_shorter_than(term.k);
    return term.kind == TERM_SLP && term.l == 2 ? strings_shorter_than(term.k + 1) : 1;
}

static void describe_block_state(const char *block, size_t memory, const char *prefix, char *state) {
    const char *found = strstr(prefix, block);
    if (found) {
        snprintf(state, LINE, "after %.9s", last_symbols(found + strlen(block), memory));
        return;
    }
    size_t matched = strlen(block);
    while (strncmp(last_symbols(prefix, matched), block, matched) != 0)
        matched--;
    snprintf(state, LINE, "matched %zu", matched);
}

// What the factor remembers of the prefix, in the words of the class's definition.
static void describe_state(ClassTerm term, size_t factor, const char *prefix, char *state) {
    char buffer[LONGEST];
    char kept[LINE] = "";
    size_t count = 0;
    if (term.kind == TERM_SLP) {
        describe_block_state(nth_string(factor, buffer), term.k - 1, prefix, state);
    } else if (term.kind == TERM_SP) {
        snprintf(state, LINE, "%s", nth_string(factor, buffer));
        while (!has_subsequence(prefix, state))
            state[strlen(state) - 1] = '\0';
    } else if (term.kind == TERM_PT) {
        for (; count < strings_shorter_than(term.k); count++)
            state[count] = has_subsequence(prefix, nth_string(count, buffer)) ? 'y' : 'n';
        state[count] = '\0';
    } else {
        for (; *prefix; prefix++)
            if (term.kind == TERM_SL || *prefix != 'c')
                kept[count++] = *prefix;
        snprintf(state, LINE, "%s", last_symbols(kept, term.k - 1));
    }
}

typedef struct {
    ClassTerm term;
    KeyTable seen; // Of a factor, a state and an event.
    FloatVector counts;
} Tally;

static void clear_tally(Tally *tally) {
    key_table_clear(&tally->seen);
    release(tally->counts.items);
}

DEFINE_SCOPED_VALUE(Tally, clear_tally)

// The counts of the events after the first `length` symbols of the word.
static double *counts_at(Context *context, Tally *tally, size_t factor, Word word, size_t length) {
    char prefix[LINE] = "";
    char state[LINE];
    char key[2 * LINE];
    for (size_t i = 0; i < length; i++)
        prefix[i] = (char)('a' + word.symbols[i]);
    describe_state(tally->term, factor, prefix, state);
    size_t row =
        key_table_add(context, &tally->seen, key, (size_t)snprintf(key, sizeof key, "%zu %s", factor, state));
    while (tally->counts.count < (row + 1) * (SYMBOLS + 1))
        if (!vector_push(context, &tally->counts, 0))
            break;
    return tally->counts.items + row * (SYMBOLS + 1);
}

static size_t event_at(Word word, size_t position) {
    return position < word.length ? word.symbols[position] : SYMBOLS;
}

static void count_sample(Context *context, Tally *tally, const Sample *sample) {
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        for (size_t factor = 0; factor < plain_factor_count(tally->term); factor++)
            for (size_t i = 0; i <= word.length; i++)
                counts_at(context, tally, factor, word, i)[event_at(word, i)]++;
    }
}

// The product of the smoothed counts, renormalised at each step. It is 0 if a step has no count.
static double plain_probability(Context *context, Tally *tally, Word word, double smoothing) {
    double probability = 1;
    for (size_t i = 0; i <= word.length && probability > 0; i++) {
        double weights[SYMBOLS + 1] = {1, 1, 1, 1};
        for (size_t factor = 0; factor < plain_factor_count(tally->term); factor++) {
            const double *counts = counts_at(context, tally, factor, word, i);
            for (size_t event = 0; event <= SYMBOLS; event++)
                weights[event] *= counts[event] + smoothing;
        }
        double weight = weights[event_at(word, i)];
        probability *= weight > 0 ? weight / (weights[0] + weights[1] + weights[2] + weights[3]) : 0;
    }
    return probability;
}

static Sample *some_words(Context *context, size_t count) {
    SCOPED(Automaton) *source = automaton_from(context, WEIGHTS_EXACT, SYMBOLS,
                                               "start 0; 0 a 0 3/10; 0 b 0 1/4; 0 c 0 1/5; final 0 1/4");
    return generate(context, &source->machine, count, ANY_LENGTH, random_bits(&context->random));
}

static void check_weights(Context *context, ClassTerm term, Number smoothing) {
    SCOPED(ModelClass) *model_class = class_for(context, term);
    SCOPED(Sample) *sample = some_words(context, 12);
    SCOPED(Sample) *tests = all_words(context, SYMBOLS, TEST_LENGTH);
    SCOPED(Tally) tally = {term};
    count_sample(context, &tally, sample);
    SCOPED(Machine) *model =
        learn_class(context, sample, model_class, &(ClassOptions){METHOD_FREQUENCY, smoothing});
    REQUIRE(model && model->is_exact);
    SCOPED_MEMORY double *logarithms = log_probabilities(context, model, tests);
    for (size_t row = 0; row < tests->count; row++)
        CHECK_CLOSE(exp(logarithms[row]),
                    plain_probability(context, &tally, sample_word(tests, row), number_to_double(smoothing)),
                    1e-10);
}

// Most of these words pass through states that the sample never visited, and many come back.
TEST(smoothed_counts_score_every_word_as_the_whole_class_would) {
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        check_weights(context, terms[i], number_ratio(1, 2));
}

TEST(plain_counts_follow_the_definition) {
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        check_weights(context, terms[i], number_integer(0));
}

static void check_language(Context *context, ClassTerm term, size_t size) {
    SCOPED(ModelClass) *model_class = class_for(context, term);
    SCOPED(Sample) *sample = some_words(context, size);
    SCOPED(Sample) *tests = all_words(context, SYMBOLS, TEST_LENGTH);
    SCOPED(Tally) tally = {term};
    count_sample(context, &tally, sample);
    SCOPED(Machine) *language = learn_class(context, sample, model_class, &(ClassOptions){.boolean = true});
    REQUIRE(language && language->is_acceptor);
    for (size_t row = 0; row < tests->count; row++) {
        bool accepted = false;
        REQUIRE(machine_accepts(context, language, sample_word(tests, row), &accepted));
        CHECK(accepted == (plain_probability(context, &tally, sample_word(tests, row), 0) > 0));
    }
}

TEST(a_boolean_class_accepts_the_words_whose_steps_were_all_seen) {
    FOR_EACH_SEED(seed, 2)
        for (size_t i = 0; i < COUNT_OF(terms); i++)
            check_language(context, terms[i], (size_t)6 * seed * seed);
}

TEST(a_class_written_out_learns_the_same_penalised_model) {
    SCOPED(Sample) *sample = some_words(context, 10);
    SCOPED(Sample) *tests = all_words(context, SYMBOLS, TEST_LENGTH);
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        SCOPED(ModelClass) *lazy = class_for(context, terms[i]);
        SCOPED(Machine) *acceptor = class_acceptor(context, lazy, sample->alphabet);
        REQUIRE(acceptor && acceptor->key_width == plain_factor_count(terms[i]));
        SCOPED(ModelClass) *whole = class_of_machine(context, acceptor);
        SCOPED(Machine) *first = learn_class(context, sample, lazy, &(ClassOptions){.penalty = 0.5});
        SCOPED(Machine) *second = learn_class(context, sample, whole, &(ClassOptions){.penalty = 0.5});
        REQUIRE(first && second);
        SCOPED_MEMORY double *expected = log_probabilities(context, second, tests);
        SCOPED_MEMORY double *actual = log_probabilities(context, first, tests);
        for (size_t row = 0; row < tests->count; row++)
            CHECK_CLOSE(actual[row], expected[row], 1e-9);
    }
}

TEST(a_long_window_builds_only_what_the_sample_needs) {
    SCOPED(Sample) *sample = sample_from(context, 26, "abcdefghijkl mnopqrstuvwxyz");
    SCOPED(ModelClass) *model_class = class_for(context, (ClassTerm){TERM_SL, 10});
    SCOPED(Machine) *counted = learn_class(context, sample, model_class, &(ClassOptions){0});
    SCOPED(Machine) *smoothed =
        learn_class(context, sample, model_class, &(ClassOptions){.smoothing = number_integer(1)});
    REQUIRE(counted && smoothed);
    CHECK(as_automaton(counted)->state_count == 27);
    // Each of the 10 full windows has 8 proper prefixes besides the empty one.
    CHECK(as_automaton(smoothed)->state_count == 27 + 10 * 8 + 1);
    CHECK(class_acceptor(context, model_class, sample->alphabet) == NULL);
    CHECK_ERROR("more than 5000000 states");
}

// Past the first states, steps are found through a hash table.
TEST(many_states_count_as_few_do) {
    SCOPED(Automaton) *source = some_pfa(context, 1, 26, true, true);
    SCOPED(Sample) *sample = generate(context, &source->machine, 1, 60000, 1);
    SCOPED(Sample) *twice = sample_concatenate(context, sample, sample);
    SCOPED(ModelClass) *model_class = class_for(context, (ClassTerm){TERM_SL, 40});
    SCOPED(Machine) *model = learn_class(context, twice, model_class, &(ClassOptions){0});
    REQUIRE(model && as_automaton(model)->state_count == 60001);
    SCOPED_NUMBERS Number *weights = word_weights(context, model, sample);
    CHECK_SHOWN(weights[0], "1");
}
