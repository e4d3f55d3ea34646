#include "runtime/learn/latent/gibbs.h"

#include "runtime/base/vector.h"
#include "runtime/learn/latent/chain.h"
#include "runtime/learn/latent/fit.h"
#include "runtime/learn/latent/machine.h"

enum { MAX_STARTS = 10000 };

// Round defaults, which bound the time: the sweeps take about so many steps in all.
enum { DEFAULT_STARTS = 4, DEFAULT_STEPS = 20000000, MIN_SWEEPS = 20, MAX_SWEEPS = 400 };

// The result leaves out an arc that the sample would use less often than this.
static const double MIN_USES = 1e-3;

bool check_gibbs_options(Context *context, const GibbsOptions *options) {
    if (options->restarts > MAX_STARTS)
        return fail(context, "there can be at most %d restarts", MAX_STARTS);
    if (options->prior == 0 || (options->prior >= 1e-6 && options->prior <= 1e6))
        return true;
    fail(context, "the prior must be from 1e-6 to 1e6");
    return hint(context, "leave it out to have it fitted to the sample");
}

// Gives the mean of the counts after the burn-in.
static Latent *run_chain(Context *context, Chain *chain, const GibbsOptions *options, FloatVector *history) {
    double affordable = fmax(MIN_SWEEPS, fmin(MAX_SWEEPS, DEFAULT_STEPS / (double)chain->copies->steps));
    size_t sweeps = options->iterations > 0 ? options->iterations : (size_t)affordable;
    SCOPED(Latent) *mean = NULL;
    size_t burn_in = sweeps / 2;
    for (size_t sweep = 0; sweep < sweeps; sweep++) {
        double loglik = 0;
        if (!chain_sweep(context, chain, &loglik) || !vector_push(context, history, loglik) ||
            (options->prior == 0 && !latent_fit_prior(context, chain->latent)))
            return NULL;
        latent_refresh(chain->latent, 0);
        progress(context, "gibbs: sweep %zu of %zu", sweep + 1, sweeps);
        if (sweep == burn_in)
            mean = latent_copy(context, chain->latent);
        if (sweep >= burn_in && mean == NULL)
            return NULL;
        if (sweep > burn_in)
            latent_blend(mean, chain->latent, 1 / (double)(sweep - burn_in + 1));
    }
    return TAKE(mean);
}

Machine *learn_gibbs(Context *context, const Sample *sample, const GibbsOptions *options) {
    SCOPED(Sample) *words = check_gibbs_options(context, options) ? training_words(context, sample) : NULL;
    SCOPED(Corpus) corpus = {0};
    Random random = random_stream(options->seed, 0);
    if (!words || !corpus_make(context, &corpus, words, false, &random) ||
        !check_latent_size(context, options->states, corpus.symbol_count, false))
        return NULL;
    size_t starts = options->restarts > 0 ? options->restarts : DEFAULT_STARTS;
    SCOPED(Latent) *latent =
        latent_best_start(context, &corpus, (uint32_t)options->states, false, starts, options->seed);
    if (latent == NULL)
        return NULL;
    double row = options->prior * latent->states;
    if (options->prior > 0)
        latent->strengths = (Strengths){row * (latent->symbols + 1), row, row};
    latent_refresh(latent, 0);
    SCOPED(Beam) beam = {0};
    SCOPED(Chain) chain = {0};
    if (!beam_start(context, &beam, latent->states, random_stream(options->seed, UINT32_MAX)) ||
        !chain_start(context, &chain, latent, &beam, &corpus.copies))
        return NULL;
    SCOPED_MEMORY FloatVector history = {0};
    SCOPED(Latent) *mean = run_chain(context, &chain, options, &history);
    if (mean == NULL)
        return NULL;
    latent_refresh(mean, 0);
    SCOPED(Machine) *model = AS_MACHINE(latent_pruned_pfa(context, mean, &corpus, MIN_USES));
    LearningOutcome outcome = {"gibbs", "iteration limit", history.count, history.items, history.count};
    return model && finish_learning(context, model, words, &outcome) ? TAKE(model) : NULL;
}
