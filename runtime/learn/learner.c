#include "runtime/learn/learner.h"

#include "runtime/base/number_text.h"
#include "runtime/infer/score.h"

// The limit on arcs follows that on states, so that --max-states raises both.
enum { MAX_ARCS_FOR_A_STATE = 20 };

// An arc is held by the builder and by the automaton at once.
enum { MIN_BYTES_FOR_AN_ARC = 48 };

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

bool weights_are_counts(const Sample *words) {
    SCOPED_NUMBER Number total = sample_total_weight(words);
    return number_to_double(total) > (double)words->count / 2;
}

void warn_unless_counts(Context *context, const Sample *words, const char *learner, const char *effect) {
    SCOPED_NUMBER Number total = sample_total_weight(words);
    if (!weights_are_counts(words))
        warn(context,
             "%s takes weights as counts, and those of these %zu words sum to only %s, so %s; scale them up "
             "to "
             "the number of observations",
             learner, words->count, number_brief(total).text, effect);
}

bool check_arc_count(Context *context, double arcs, const char *what) {
    double most = MAX_ARCS_FOR_A_STATE * (double)context->limits.max_states;
    arcs = fmin(arcs, DBL_MAX);
    if (arcs > most)
        return fail_limit(context,
                          "%s would have about %.2g arcs, and the limit is %.0f, or %d times --max-states",
                          what, arcs, most, MAX_ARCS_FOR_A_STATE);
    return arcs * MIN_BYTES_FOR_AN_ARC <= (double)memory_limit() ||
           fail_limit(context,
                      "%s would have about %.2g arcs, which need more than the %.4g MB of memory allowed",
                      what, arcs, (double)memory_limit() / (1 << 20));
}

bool check_smoothed_arc_count(Context *context, double arcs, const char *way_out) {
    return check_arc_count(context, arcs, "with every symbol in every state, the smoothed model") ||
           hint(context, "%s", way_out);
}

bool has_exact_weights(const Sample *sample) {
    for (size_t row = 0; row < sample->count; row++)
        if (!number_is_exact(sample_weight(sample, row)))
            return false;
    return true;
}

bool finish_learning(Context *context, Machine *machine, const Sample *sample,
                     const LearningOutcome *outcome) {
    Report *report = &machine->report;
    double loglik = outcome->loglik ? *outcome->loglik : 0;
    bool has_loglik = !machine->is_acceptor;
    // Silently, since a warning about the training words would be about a call that the user never made.
    Context silent = context_silent(context, context->random);
    if (has_loglik && outcome->loglik == NULL && !log_likelihood(&silent, machine, sample, &loglik))
        return context_adopt_error(context, &silent);
    const double *history = outcome->history ? outcome->history : &loglik;
    size_t length = outcome->history ? outcome->history_length : (size_t)has_loglik;
    return report_set_text(context, report, "learner", "%s", outcome->learner) &&
           (!has_loglik || report_set_number(context, report, "loglik", number_float(loglik))) &&
           report_set_number(context, report, "iterations", number_integer((int64_t)outcome->iterations)) &&
           report_set_series(context, report, "history", history, length) &&
           report_set_text(context, report, "stopped", "%s",
                           outcome->stopped ? outcome->stopped : "closed form");
}
