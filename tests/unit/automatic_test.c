#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/automatic/automatic.h"
#include "runtime/learn/latent/gibbs.h"
#include "runtime/measure/l2.h"
#include "tests/unit/machines.h"

// No deterministic automaton or n-gram model is equal to it.
static const char *const TRUTH =
    "start 0; 0 a 0 1/2; 0 a 1 1/5; 0 b 2 1/5; 1 a 1 1/10; 1 c 2 7/10; 2 b 2 2/5;"
    "2 c 0 1/5; final 0 1/10; final 1 1/5; final 2 2/5";

typedef Machine *(*Learn)(Context *context, const Sample *words);

static Machine *by_gibbs(Context *context, const Sample *words) {
    return learn_gibbs(context, words, &(GibbsOptions){.states = 4, .iterations = 10, .restarts = 2});
}

static Machine *automatically(Context *context, const Sample *words) {
    return learn_automatically(context, words, (AutomaticOptions){0.1, 1, true});
}

static void check_nears_target(Context *context, Learn learn, uint32_t states) {
    SCOPED(Automaton) *truth = automaton_from(context, WEIGHTS_EXACT, 3, TRUTH);
    for (size_t count = 100; count <= 10000; count *= 10) {
        SCOPED(Sample) *words = generate(context, AS_MACHINE(truth), count, ANY_LENGTH, count);
        SCOPED(Machine) *model = learn(context, words);
        Number distance;
        REQUIRE(model && model->is_stochastic &&
                l2_distance(context, (Distribution){AS_MACHINE(truth)}, (Distribution){model}, ANY_LENGTH,
                            &distance));
        CHECK(number_to_double(distance) < 1.5 / sqrt((double)count));
        CHECK(count < 10000 || (as_automaton(model) && as_automaton(model)->state_count == states));
    }
}

TEST(gibbs_nears_its_target_as_the_sample_grows) {
    check_nears_target(context, by_gibbs, 4);
}

TEST(the_automatic_learner_finds_its_target_and_no_more_states) {
    check_nears_target(context, automatically, 3);
}

TEST(threads_change_neither_learner) {
    SCOPED(Automaton) *truth = automaton_from(context, WEIGHTS_EXACT, 3, TRUTH);
    SCOPED(Sample) *words = generate(context, AS_MACHINE(truth), 300, ANY_LENGTH, 1);
    double logliks[4];
    for (int index = 0; index < 4; index++) {
        context->limits.threads = 1 + index % 2;
        SCOPED(Machine) *model = (index < 2 ? by_gibbs : automatically)(context, words);
        REQUIRE(model != NULL);
        logliks[index] = number_to_double(report_find(&model->report, "loglik")->number);
    }
    CHECK(logliks[0] == logliks[1] && logliks[2] == logliks[3]);
}

TEST(tiny_samples_give_every_word_a_probability) {
    const char *const samples[] = {"_", "a", "_ _ _", "ab ab", "abc cba a", "aaaaaaaaaaaaaaaaaaaaaaaaa"};
    SCOPED(Sample) *others = all_words(context, 4, 3);
    for (size_t index = 0; index < 2 * COUNT_OF(samples); index++) {
        SCOPED(Sample) *words = sample_from(context, 4, samples[index / 2]);
        SCOPED(Machine) *model = (index % 2 ? by_gibbs : automatically)(context, words);
        double loglik = 0;
        REQUIRE(model && model->is_stochastic && log_likelihood(context, model, others, &loglik));
        CHECK(isfinite(loglik));
    }
}

TEST(an_interrupt_stops_either_learner) {
    SCOPED(Sample) *words = all_words(context, 2, 4);
    alarm_raise(ALARM_INTERRUPT);
    CHECK(automatically(context, words) == NULL);
    CHECK_ERROR("interrupted");
    CHECK(by_gibbs(context, words) == NULL);
    CHECK_ERROR("interrupted");
    alarm_clear();
}

TEST(either_learner_reports_failed_allocations) {
    SCOPED(Sample) *words = sample_from(context, 2, "ab ab abab b");
    context->limits.threads = 1;
    for (int index = 0; index < 2; index++) {
        for (long successes = 0;; successes += 1 + successes / 40) {
            memory_fail_after(successes);
            SCOPED(Machine) *model = (index ? by_gibbs : automatically)(context, words);
            memory_fail_after(-1);
            if (model != NULL)
                break;
            REQUIRE(CHECK_ERROR("out of memory"));
        }
    }
}
