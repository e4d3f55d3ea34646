#include <string.h>

#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/merging/consistent.h"
#include "runtime/learn/merging/state_merging.h"
#include "runtime/learn/merging/tests.h"
#include "runtime/model/sample_builder.h"
#include "tests/unit/learning.h"

typedef Machine *(*StochasticLearner)(Context *context, const Sample *sample, const MergingOptions *options);
typedef Machine *(*ConsistentLearner)(Context *context, const Sample *sample);

static const StochasticLearner stochastic_learners[] = {learn_alergia, learn_mdi, learn_clark_thollard};
static const ConsistentLearner consistent_learners[] = {learn_rpni, learn_edsm};
static const MergingOptions smoothed = {.smoothing = {.is_automatic = true}};

static void check_recovery(Context *context, const Automaton *target, unsigned seed) {
    SCOPED(Sample) *few = generate(context, &target->machine, 30, ANY_LENGTH, seed);
    SCOPED(Sample) *many = generate(context, &target->machine, 8000, ANY_LENGTH, seed);
    for (size_t i = 0; i < COUNT_OF(stochastic_learners); i++) {
        SCOPED(Machine) *rough = stochastic_learners[i](context, few, &smoothed);
        SCOPED(Machine) *close = stochastic_learners[i](context, many, &smoothed);
        REQUIRE(rough && close);
        CHECK_NUMBER(number_integer(as_automaton(close)->state_count), number_integer(target->state_count));
        double distance = distance_between(context, &target->machine, close);
        CHECK(distance < 0.02 && distance < distance_between(context, &target->machine, rough));
    }
}

TEST(each_learner_recovers_the_states_of_a_target_as_the_sample_grows) {
    SCOPED(Automaton) *three = three_state_target(context);
    SCOPED(Automaton) *one =
        automaton_from(context, WEIGHTS_FLOAT, 3, "start 0; 0 a 0 0.6; 0 b 0 0.2; 0 c 0 0.05; final 0 0.15");
    // The first two states differ only in what follows their next symbol.
    SCOPED(Automaton) *deep =
        automaton_from(context, WEIGHTS_FLOAT, 2,
                       "start 0; 0 a 1 0.8; 1 a 2 0.8; 2 b 0 0.7; final 0 0.2; final 1 0.2; final 2 0.3");
    FOR_EACH_SEED(seed, 2) {
        check_recovery(context, three, seed);
        check_recovery(context, one, seed);
        check_recovery(context, deep, seed);
    }
}

TEST(smoothing_gives_every_word_a_share_of_mass_1_and_adds_no_state) {
    SCOPED(Sample) *sample = sample_from(context, 3, "ab ab ab ab ab ab ab ab ab ab ab ab aab aab aab _");
    SCOPED(Sample) *words = all_words(context, 3, 3);
    const MergeSmoothing smoothings[] = {{.is_automatic = true}, {.addend = number_ratio(1, 2)}};
    const StochasticLearner learners[] = {learn_alergia, learn_mdi, learn_clark_thollard, learn_prefix_tree};
    for (size_t i = 0; i < 2 * COUNT_OF(learners); i++) {
        SCOPED(Machine) *bare = learners[i / 2](context, sample, &(MergingOptions){0});
        SCOPED(Machine) *model =
            learners[i / 2](context, sample, &(MergingOptions){.smoothing = smoothings[i % 2]});
        CHECK_TEXT(machine_kind(model), "dpfa");
        CHECK(bare->is_exact && model->is_exact == (i % 2 == 1));
        CHECK(as_automaton(model)->state_count == as_automaton(bare)->state_count);
        CHECK_CLOSE(mass_as_double(context, model), 1, 1e-12);
        SCOPED_NUMBERS Number *weights = word_weights(context, model, words);
        for (size_t row = 0; row < words->count; row++)
            CHECK(number_sign(weights[row]) > 0);
    }
}

TEST(the_prefix_tree_gives_relative_frequencies) {
    SCOPED(Sample) *sample = sample_from(context, 2, "ab _ ab b abb ab");
    SCOPED(Machine) *tree = learn_prefix_tree(context, sample, &(MergingOptions){0});
    SCOPED_NUMBERS Number *weights = word_weights(context, tree, sample);
    for (size_t row = 0; row < sample->count; row++)
        CHECK_SHOWN(weights[row], sample_word(sample, row).length == 2 ? "0.5" : "1/6");
    CHECK_TEXT(STATE_NAME(as_automaton(tree), 4), "abb");
}

static Sample *empty_or_a(Context *context, int64_t empty_count, int64_t a_count) {
    SCOPED(Names) *alphabet = letters(context, 2);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    const Symbol a = 0;
    sample_builder_add_row(context, &builder, (Word){&a, 0}, number_integer(empty_count), NULL);
    sample_builder_add_row(context, &builder, (Word){&a, 1}, number_integer(a_count), NULL);
    return sample_builder_finish(context, &builder);
}

static bool passes(RedBlue *engine, MergeTest test, double alpha, double mu) {
    SCOPED(Tester) tester = {.engine = engine, .alpha = alpha, .mu = mu};
    bool passed = false;
    return test(&tester, (NodePair){0, red_blue_first(engine)}, &passed) && passed;
}

// The root stops 36 times in 100, and its one child always, 64 times.
TEST(each_test_turns_at_the_threshold_of_its_formula) {
    SCOPED(Sample) *sample = empty_or_a(context, 36, 64);
    SCOPED(RedBlue) engine = {0};
    REQUIRE(red_blue_start(context, &engine, sample, "test"));
    double level = 2 * exp(-2 * pow(0.64 / (1 / 10.0 + 1 / 8.0), 2));
    CHECK(passes(&engine, alergia_test, level * 0.99, 0) && !passes(&engine, alergia_test, level * 1.01, 0));
    double loss = 36 * log(0.36) + 64 * log(0.64) - 100 * log(100 / 164.0) - 64 * log(64 / 164.0);
    CHECK(passes(&engine, mdi_test, loss * 1.01, 0) && !passes(&engine, mdi_test, loss * 0.99, 0));
    double delta = 2 * exp(-2 * 0.64 * 0.64 / (1 / 100.0 + 1 / 64.0));
    CHECK(passes(&engine, clark_thollard_test, delta * 0.99, 0) &&
          !passes(&engine, clark_thollard_test, delta * 1.01, 0));
    CHECK(passes(&engine, clark_thollard_test, 1, 1.29) && !passes(&engine, clark_thollard_test, 1, 1.27));
}

static bool observe_a_few(const RedBlue *engine, NodePair pair, void *left) {
    (void)engine;
    (void)pair;
    return (*(uint64_t *)left)-- > 0;
}

static void check_trial_is_undone(Context *context, RedBlue *engine, NodePair pair) {
    SCOPED_MEMORY TreeNode *nodes = duplicate(context, engine->tree.items, engine->tree.count, sizeof *nodes);
    SCOPED_MEMORY uint32_t *slots =
        duplicate(context, engine->slots.items, engine->slots.count, sizeof *slots);
    uint64_t left = random_below(&context->random, 60);
    bool completed = false;
    CHECK(red_blue_try(engine, pair, observe_a_few, &left, &completed));
    CHECK(memcmp((const char *)nodes, (const char *)engine->tree.items, engine->tree.count * sizeof *nodes) ==
          0);
    CHECK(memcmp(slots, engine->slots.items, engine->slots.count * sizeof *slots) == 0);
}

TEST(any_merges_keep_the_counts_and_any_trial_is_undone) {
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Automaton) *source = some_pfa(context, 3, 3, false, false);
        SCOPED(Sample) *sample = generate(context, &source->machine, 30, ANY_LENGTH, seed);
        SCOPED(RedBlue) engine = {0};
        REQUIRE(red_blue_start(context, &engine, sample, "test"));
        for (uint32_t blue = 0; (blue = red_blue_first(&engine)) != 0;) {
            NodePair pair = {engine.reds.items[random_below(&context->random, engine.reds.count)], blue};
            check_trial_is_undone(context, &engine, pair);
            REQUIRE(random_below(&context->random, 3) ? red_blue_merge(&engine, pair)
                                                      : red_blue_promote(&engine, blue));
        }
        SCOPED(Automaton) *dfa = red_blue_dfa(&engine);
        SCOPED(Machine) *counts =
            weigh_merged(context, dfa, sample, (MergeSmoothing){0}, &(LearningOutcome){"test"});
        for (State state = 0; state < dfa->state_count; state++) {
            const TreeNode *node = &engine.tree.items[engine.reds.items[state]];
            CHECK_CLOSE(number_to_double(final_weight(as_automaton(counts), state)),
                        node->stops / node->visits, 1e-15);
        }
    }
}

static bool accepts(Context *context, const Machine *machine, Word word) {
    bool accepted = false;
    return machine_accepts(context, machine, word, &accepted) && accepted;
}

// About `percent` of the words, labelled by the target, or at random if there is none.
static Sample *labelled(Context *context, const Sample *words, const Automaton *target, uint64_t percent) {
    SCOPED(SampleBuilder) builder = {.declared = words->alphabet};
    for (size_t row = 0; row < words->count; row++) {
        Word word = sample_word(words, row);
        bool is_positive =
            target ? accepts(context, &target->machine, word) : random_below(&context->random, 2);
        if (random_below(&context->random, 100) < percent)
            sample_builder_add_row(context, &builder, word, number_integer(1),
                                   is_positive ? NULL : NEGATIVE_LABEL);
    }
    return sample_builder_finish(context, &builder);
}

static size_t mistakes(Context *context, const Machine *dfa, const Sample *sample) {
    size_t count = 0;
    for (size_t row = 0; row < sample->count; row++)
        count += accepts(context, dfa, sample_word(sample, row)) == sample_is_negative(sample, row);
    return count;
}

TEST(rpni_and_edsm_agree_with_any_sample) {
    SCOPED(Sample) *words = all_words(context, 3, 4);
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Sample) *sample = labelled(context, words, NULL, 10 + 4 * seed);
        for (size_t i = 0; i < COUNT_OF(consistent_learners); i++) {
            SCOPED(Machine) *dfa = consistent_learners[i](context, sample);
            REQUIRE(dfa != NULL);
            CHECK_TEXT(machine_kind(dfa), "dfa");
            CHECK(mistakes(context, dfa, sample) == 0);
        }
    }
}

TEST(rpni_and_edsm_recover_a_target_as_the_sample_grows) {
    // Binary numbers that are multiples of 5.
    SCOPED(Automaton) *target = automaton_from(
        context, WEIGHTS_NONE, 2,
        "start 0; final 0; 0 a 0; 0 b 1; 1 a 2; 1 b 3; 2 a 4; 2 b 0; 3 a 1; 3 b 2; 4 a 3; 4 b 4");
    SCOPED(Sample) *words = all_words(context, 2, 10);
    SCOPED(Sample) *truth = labelled(context, words, target, 100);
    SCOPED(Sample) *few = labelled(context, words, target, 1);
    SCOPED(Sample) *many = labelled(context, words, target, 30);
    for (size_t i = 0; i < COUNT_OF(consistent_learners); i++) {
        SCOPED(Machine) *rough = consistent_learners[i](context, few);
        SCOPED(Machine) *right = consistent_learners[i](context, many);
        CHECK(mistakes(context, rough, truth) > 0);
        CHECK(mistakes(context, right, truth) == 0 && as_automaton(right)->state_count == 5);
    }
}

TEST(a_very_long_word_needs_no_deep_stack) {
    enum { LENGTH = 200000 };
    SCOPED(Names) *alphabet = letters(context, 1);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    SCOPED_MEMORY Symbol *symbols = ALLOCATE(context, LENGTH, Symbol);
    sample_builder_add_row(context, &builder, (Word){symbols, LENGTH}, number_integer(1), NULL);
    sample_builder_add_row(context, &builder, (Word){symbols, LENGTH - 1}, number_integer(1), NEGATIVE_LABEL);
    SCOPED(Sample) *sample = sample_builder_finish(context, &builder);
    SCOPED(Machine) *dfa = learn_rpni(context, sample);
    CHECK(as_automaton(dfa)->state_count == 2);
    for (size_t i = 0; i < COUNT_OF(stochastic_learners); i++) {
        SCOPED(Machine) *model = stochastic_learners[i](context, sample, &smoothed);
        CHECK(as_automaton(model)->state_count == 1);
    }
}

static Machine *attempt_all(Context *context, const void *sample) {
    MergingOptions options = {.alpha = 0.5, .smoothing = {.is_automatic = true}};
    for (size_t i = 0; i < COUNT_OF(stochastic_learners); i++) {
        SCOPED(Machine) *model = stochastic_learners[i](context, sample, &options);
        if (model == NULL)
            return NULL;
    }
    SCOPED(Machine) *tree = learn_prefix_tree(context, sample, &options);
    return tree ? learn_edsm(context, sample) : NULL;
}

TEST(merging_survives_each_failed_allocation_and_an_interrupt) {
    SCOPED(Sample) *words = all_words(context, 2, 3);
    SCOPED(Sample) *sample = labelled(context, words, NULL, 100);
    check_every_allocation(context, attempt_all, sample);
    alarm_raise(ALARM_INTERRUPT);
    CHECK(learn_rpni(context, sample) == NULL && context->error.kind == ERROR_INTERRUPT);
    alarm_clear();
    context_clear_error(context);
}
