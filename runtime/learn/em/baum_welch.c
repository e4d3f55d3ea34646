#include "runtime/learn/em/baum_welch.h"

#include "runtime/infer/score.h"
#include "runtime/learn/em/step.h"
#include "runtime/learn/latent/fit.h"
#include "runtime/learn/latent/machine.h"
#include "runtime/model/observer.h"

enum { DEFAULT_STARTS = 4, MAX_STARTS = 10000, MAX_ITERATIONS = 10000 };

bool check_baum_welch_options(Context *context, const BaumWelchOptions *options) {
    const Machine *init = options->init;
    if (options->tolerance < 0 || !isfinite(options->tolerance))
        return fail(context, "the tolerance must be a finite number, 0 or more");
    if (options->restarts > MAX_STARTS)
        return fail(context, "there can be at most %d restarts", MAX_STARTS);
    if (init == NULL && options->states == 0) {
        fail(context, "baum_welch needs a number of states or a model to start from");
        return hint(context,
                    "write baum_welch(states: 3) or baum_welch(init: M); learn(D) finds the number itself");
    }
    if (options->smoothing < 0 || !isfinite(options->smoothing))
        return fail(context, "the smoothing must be a finite number, 0 or more");
    if (options->frozen != 0 && init == NULL)
        return fail(context, "freeze: keeps parts of the model to start from, so it needs init:");
    if (init == NULL)
        return true;
    if (options->frozen > EM_START && !lattice_of(init).emissions)
        return fail(context,
                    "only an hmm or a chain has its transitions and emissions apart, to freeze either") ||
               hint(context, "hmm(M) converts a PFA");
    if (as_hmm(init) && !init->is_stochastic)
        return fail(context, "init: must be a probabilistic model, and this %s is unnormalized",
                    machine_kind(init)) ||
               hint(context, "normalize(H, local: true) makes its rows probabilities");
    if (init->is_acceptor || !init->is_stochastic) {
        fail(context, "init: must be a probabilistic model, and this is a %s", machine_kind(init));
        return hint(context, "normalize(M) makes a PFA of a weighted automaton");
    }
    if (options->hmm && !as_hmm(init)) {
        fail(context, "hmm: true needs an HMM to start from, and this is a %s", machine_kind(init));
        return hint(context, "leave out hmm:, or convert an endless model with hmm(M)");
    }
    if (options->restarts > 1) {
        fail(context, "restarts: draws random starts, and init: gives the only one");
        return hint(context, "leave out one of the two");
    }
    return true;
}

typedef struct {
    FloatVector history; // First, so that SCOPED_MEMORY frees it.
    double last_scaled;
    bool converged;
} Course;

// Takes one step, unless the last one shows that it has converged.
static bool step(Context *context, EmModel *model, const Sample *words, const BaumWelchOptions *options,
                 Course *course) {
    SCOPED(Expectation) expectation = {0};
    if (!em_expect(context, model, words, &expectation) ||
        !vector_push(context, &course->history, expectation.loglik))
        return false;
    // Beside a larger pseudo-count the counts are lost in rounding anyway, and its sums could overflow.
    double pseudo_count =
        fmin(number_to_double(number_divide(number_float(options->smoothing), expectation.unit)), 1e100);
    double objective = expectation.scaled_loglik +
                       em_model_adjust_counts(model, expectation.counts, options->frozen, pseudo_count);
    double gain = objective - course->last_scaled;
    course->last_scaled = objective;
    course->converged = options->tolerance > 0 && gain <= options->tolerance * fabs(objective);
    progress(context, "baum_welch: step %zu, log-likelihood %.9g", course->history.count, expectation.loglik);
    if (course->converged)
        return true;
    return em_model_maximize(context, model, expectation.counts, expectation.least) &&
           OBSERVE(context, reestimated, model, words, expectation.counts, expectation.loglik);
}

static bool score_last_step(Context *context, const Machine *machine, const Sample *words,
                            FloatVector *history) {
    Context silent = context_silent(context, context->random);
    double loglik = 0;
    if (!log_likelihood(&silent, machine, words, &loglik))
        return context_adopt_error(context, &silent);
    return vector_push(context, history, loglik);
}

static Machine *improve(Context *context, EmModel *model, const Sample *words,
                        const BaumWelchOptions *options) {
    size_t limit = options->iterations == UNTIL_CONVERGED ? MAX_ITERATIONS : options->iterations;
    SCOPED_MEMORY Course course = {.last_scaled = -INFINITY};
    FloatVector *history = &course.history;
    while (!course.converged && history->count < limit)
        if (!step(context, model, words, options, &course))
            return NULL;
    SCOPED(Machine) *machine = em_model_machine(context, model);
    if (!machine || (!course.converged && !score_last_step(context, machine, words, history)))
        return NULL;
    if (!course.converged && options->iterations == UNTIL_CONVERGED)
        warn(context, "baum_welch had not converged after %zu steps; give the result as init: to go on",
             limit);
    size_t steps = history->count - 1;
    LearningOutcome outcome = {"baum_welch",   course.converged ? "converged" : "iteration limit",
                               steps,          history->items,
                               history->count, &history->items[steps]};
    return finish_learning(context, machine, words, &outcome) ? TAKE(machine) : NULL;
}

static Machine *run_from(Context *context, const Machine *start, const Sample *words,
                         const BaumWelchOptions *options) {
    SCOPED(EmModel) model = {0};
    if (!em_model_start(context, &model, start))
        return NULL;
    if (options->states != 0 && options->states != model.moves->state_count) {
        fail(context, "states: is %zu, and the model to start from has %u", options->states,
             model.moves->state_count);
        hint(context, "leave out states:");
        return NULL;
    }
    return improve(context, &model, words, options);
}

static Machine *run_from_latent(Context *context, Latent *latent, const Corpus *corpus, const Sample *words,
                                const BaumWelchOptions *options) {
    latent_refresh(latent, 0);
    SCOPED(Machine) *start =
        options->hmm ? latent_full_hmm(context, latent, corpus) : latent_full_pfa(context, latent, corpus);
    return start ? run_from(context, start, words, options) : NULL;
}

static Machine *run_each_start(Context *context, const Corpus *corpus, const Sample *words,
                               const BaumWelchOptions *options) {
    SCOPED(Machine) *best = NULL;
    for (size_t index = 0; index == 0 || index < options->restarts; index++) {
        SCOPED(Latent) *latent =
            latent_create(context, (uint32_t)options->states, corpus->symbol_count, options->hmm);
        if (latent == NULL)
            return NULL;
        Random random = random_stream(options->seed, index + 1);
        latent_randomize(latent, 100.0 * latent->states * latent->rows, &random);
        Machine *fitted = run_from_latent(context, latent, corpus, words, options);
        if (fitted == NULL)
            return NULL;
        bool is_better = !best || number_compare(report_find(&fitted->report, "loglik")->number,
                                                 report_find(&best->report, "loglik")->number) > 0;
        machine_release(is_better ? best : fitted);
        best = is_better ? fitted : best;
    }
    return TAKE(best);
}

static Machine *run_best_start(Context *context, const Corpus *corpus, const Sample *words,
                               const BaumWelchOptions *options) {
    size_t starts = options->restarts > 0 ? options->restarts : DEFAULT_STARTS;
    SCOPED(Latent) *latent =
        latent_best_start(context, corpus, (uint32_t)options->states, options->hmm, starts, options->seed);
    return latent ? run_from_latent(context, latent, corpus, words, options) : NULL;
}

Machine *learn_baum_welch(Context *context, const Sample *sample, const BaumWelchOptions *options) {
    SCOPED(Sample) *words =
        check_baum_welch_options(context, options) ? training_words(context, sample) : NULL;
    if (words == NULL)
        return NULL;
    if (options->init) {
        SCOPED(Sample) *renumbered = sample_over(context, words, options->init->alphabet);
        return renumbered ? run_from(context, options->init, renumbered, options) : NULL;
    }
    if (options->hmm && sample_symbol_count(words) == 0) {
        fail(context, "cannot fit an HMM to empty words alone: it gives each of them probability 1");
        hint(context, "leave out hmm: to fit a PFA, which can stop");
        return NULL;
    }
    SCOPED(Corpus) corpus = {0};
    Random random = random_stream(options->seed, 0);
    if (!corpus_make(context, &corpus, words, options->hmm, &random) ||
        !check_latent_size(context, options->states, corpus.symbol_count, options->hmm))
        return NULL;
    return (options->iterations == UNTIL_CONVERGED ? run_best_start : run_each_start)(context, &corpus, words,
                                                                                      options);
}
