// What every learner shares. A learner is a function from a sample and its own options to a new machine:
//
//     Machine *learn_example(Context *context, const Sample *sample, const ExampleOptions *options) {
//         SCOPED(Sample) *words = training_words(context, sample);
//         SCOPED(Machine) *model = words ? fit(context, words, options) : NULL;
//         LearningOutcome outcome = {.learner = "example", .stopped = "converged", .iterations = 12};
//         return model && finish_learning(context, model, words, &outcome) ? TAKE(model) : NULL;
//     }
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

typedef Machine *(*LearnFunction)(Context *context, const Sample *sample, const void *options);

// A learner with its options chosen, for code that runs any of them. It borrows all three.
typedef struct {
    const char *name;
    LearnFunction learn;
    const void *options;
} Learner;

static inline Machine *learner_run(Context *context, const Learner *learner, const Sample *sample) {
    return learner->learn(context, sample, learner->options);
}

// Each distinct word once, with its total weight, and without the negative rows. It is an error if nothing
// is left to learn from.
Sample *training_words(Context *context, const Sample *sample);

// Whether the weights of the training words can be counts, and not, say, probabilities.
bool weights_are_counts(const Sample *words);

// For a learner whose result depends on the number of observations. `effect` completes "so ...".
void warn_unless_counts(Context *context, const Sample *words, const char *learner, const char *effect);

// False, with the error set, if a model of about this many arcs is past the limit or cannot fit in memory, so
// that no time goes into building it. The caller adds the hint.
bool check_arc_count(Context *context, double arcs, const char *what);

// The same for a model with every symbol in every state, and with that hint.
bool check_smoothed_arc_count(Context *context, double arcs, const char *way_out);

bool has_exact_weights(const Sample *sample);

// How a run of a learner went.
typedef struct {
    const char *learner;
    const char *stopped; // Why it stopped, such as "converged". NULL stands for "closed form".
    size_t iterations;
    const double *history; // Optional: the log-likelihood as the run went on.
    size_t history_length;
    const double *loglik; // Optional: spares scoring the sample again.
} LearningOutcome;

// Fills in `learner`, `loglik`, `iterations`, `history` and `stopped` in the report of a machine that nobody
// else holds yet; a learner sets its own entries afterwards. The sample is numbered by the machine's
// alphabet. An acceptor has no `loglik`, and a missing history is that one value.
bool finish_learning(Context *context, Machine *machine, const Sample *sample,
                     const LearningOutcome *outcome);
