#include "runtime/learn/learner.h"

#include "runtime/infer/score.h"

Sample *training_words(Context *context, const Sample *sample) {
    SCOPED(Sample) *words = sample_distinct(context, sample);
    if (words == NULL || words->count > 0)
        return TAKE(words);
    if (sample->count == 0) {
        fail(context, "cannot learn from an empty sample");
        hint(context, "give at least one word; \"\" is the empty word");
    } else {
        fail(context, "there is nothing to learn from: every row of the sample is negative or has weight 0");
        hint(context, "give at least one positive word");
    }
    return NULL;
}

// Silently, since a warning about the training words would be about a call that the user never made.
static bool find_loglik(Context *context, const Machine *model, const Sample *sample, double *loglik) {
    Context silent = context_silent(context, context->random);
    return log_likelihood(&silent, model, sample, loglik) || context_adopt_error(context, &silent);
}

bool finish_learning(Context *context, Machine *machine, const Sample *sample, const Outcome *outcome) {
    Report *report = &machine->report;
    double loglik = outcome->loglik ? *outcome->loglik : 0;
    bool has_loglik = !machine->is_acceptor;
    if (has_loglik && outcome->loglik == NULL && !find_loglik(context, machine, sample, &loglik))
        return false;
    const double *history = outcome->history ? outcome->history : &loglik;
    size_t length = outcome->history ? outcome->history_length : (size_t)has_loglik;
    return report_set_text(context, report, "learner", "%s", outcome->learner) &&
           (!has_loglik || report_set_number(context, report, "loglik", number_float(loglik))) &&
           report_set_number(context, report, "iterations", number_integer((int64_t)outcome->iterations)) &&
           report_set_series(context, report, "history", history, length) &&
           report_set_text(context, report, "stopped", "%s",
                           outcome->stopped ? outcome->stopped : "closed form");
}
