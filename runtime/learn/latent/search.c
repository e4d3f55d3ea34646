#include "runtime/learn/latent/search.h"

#include "runtime/learn/latent/machine.h"
#include "runtime/learn/latent/merge.h"
#include "runtime/learn/latent/split.h"

// The constants of this file are empirical. learn(D) was tuned as a whole on the random targets that
// docs/learning.md describes, and no one value has a derivation.

// A move has helped if it gains this many times the tolerance of a fit. So many rounds without help end a
// search.
enum { HELPFUL_GAIN = 6, MAX_IDLE_ROUNDS = 3 };
static const double TOLERANCE_FOR_AN_EVENT = 3e-5, MIN_TOLERANCE = 0.02; // In nats.

// A model that wins by fewer nats than this has only picked up arcs that fit the luck of the sample.
static const double LUCKY_GAIN = 3;

// A move that has begun is finished, so none begins after this share of the work.
static const double LAST_MOVE = 0.9;

// An epoch is one pass, or a few where the words repeat so much that a pass is too short for batches.
static const double MAX_PASSES_IN_EPOCH = 4, EXTRA_STEPS_IN_EPOCH = 200;

// What a stage may spend: passes or epochs, and one of so many parts of the search's work.
typedef struct {
    double passes, parts;
} Stage;

static const Stage FIRST_FIT = {20, 5}, REFIT = {6, 24}, DIFFUSE_REFIT = {20, 7}, CONVERGING = {24, 48};
static const Stage RANKING = {1, 60}, SPARSIFYING = {20, 48};
// In latent_polish(), whose work is its own.
static const Stage POLISH = {60, 1}, DIFFUSE_POLISH = {20, 1}, PREFIX_POLISH = {40, 10};
static const double MAX_FIRST_STEPS = 3e6, MAX_RANKING_STEPS = 8e4, MAX_SPLITTING_STEPS = 4e5;

// The share of each row that is spread evenly before online EM.
static const double REFIT_SMOOTHING = 0.1, DIFFUSE_SMOOTHING = 0.9, POLISH_SMOOTHING = 0.01;

// Of the states, one in so many may merge at once, and further ones if they lose less than this share of what
// they save. One in so many is split whether that seems to pay or not.
enum { STATES_FOR_A_PFA_MERGE = 6, STATES_FOR_AN_HMM_MERGE = 4, STATES_FOR_A_SPLIT = 6 };
static const double NEARLY_FREE = 0.03;

static const double SPARSE_COUNT = 0.03; // Of a mean row's total; each try varies it at random.
static const double SIMILAR_SIZE = 0.1;  // As the logarithm of a ratio of states.
enum { PREFIX_LENGTH = 2, PREFIX_WEIGHT = 200, POLISH_PRECISION = 30 }; // See latent_polish().

typedef struct {
    Latent *latent;
    LatentScore fit;
} Fitted;

typedef struct {
    const Corpus *train, *held;
    SearchPlan plan;
    Beam beam;
    Fitted current, best;
    SearchResults *results;
    double held_loglik; // Of the current model.
    bool is_past_peak;
} StateSearch;

DEFINE_CLEANUP(StateSearch, search) {
    beam_clear(&search->beam);
    latent_free(search->current.latent);
    latent_free(search->best.latent);
}

static void result_clear(SearchResult *result) {
    latent_free(result->latent);
    release(result->held_logs);
    *result = (SearchResult){0};
}

DEFINE_SCOPED_VALUE(SearchResult, result_clear)

void search_results_clear(SearchResults *results) {
    for (size_t index = 0; index < MAX_SEARCH_RESULTS; index++)
        result_clear(&results->items[index]);
    results->count = 0;
}

static bool has_work_left(const StateSearch *search) {
    return !search->is_past_peak && search->beam.work < LAST_MOVE * search->plan.work;
}

static double epoch(const Corpus *corpus) {
    return fmin((double)corpus->copies.steps, MAX_PASSES_IN_EPOCH * (double)corpus->distinct.steps) +
           EXTRA_STEPS_IN_EPOCH;
}

static Budget budget_of(Stage stage, double steps_in_pass, double work) {
    return (Budget){stage.passes * steps_in_pass, work / stage.parts};
}

static bool is_diffuse_hmm(const Latent *latent) {
    return latent->tied && latent_is_diffuse(latent);
}

static double tolerance(const Corpus *corpus) {
    return fmax(MIN_TOLERANCE, TOLERANCE_FOR_AN_EVENT * fmin(corpus->distinct.events, epoch(corpus)));
}

static bool make_result(Context *context, StateSearch *search, const Fitted *fitted, SearchResult *result) {
    const Pieces *held = &search->held->distinct;
    result->evidence = fitted->fit.evidence;
    result->latent = latent_copy(context, fitted->latent);
    result->held_logs = ALLOCATE(context, held->count, double);
    if (!result->latent || !result->held_logs)
        return false;
    latent_refresh(result->latent, 0);
    return latent_score(context, result->latent, &search->beam, held, result->held_logs,
                        &result->held_loglik);
}

// Keeps the current model among the results after the first, in place of one of about its size or else of the
// worst: models that differ make a better mixture.
static bool offer_result(Context *context, StateSearch *search) {
    SCOPED(SearchResult) result = {0};
    if (!make_result(context, search, &search->current, &result))
        return false;
    search->held_loglik = result.held_loglik;
    SearchResults *results = search->results;
    SearchResult *rival = NULL;
    for (SearchResult *other = results->items + 1; other < results->items + results->count; other++)
        if (fabs(log((double)other->latent->states / result.latent->states)) < SIMILAR_SIZE &&
            (!rival || other->held_loglik < rival->held_loglik))
            rival = other;
    if (rival == NULL && results->count < MAX_SEARCH_RESULTS)
        rival = &results->items[results->count++];
    bool takes_worst = rival == NULL;
    for (SearchResult *other = results->items + 1; takes_worst && other < results->items + results->count;
         other++)
        rival = !rival || other->held_loglik < rival->held_loglik ? other : rival;
    if (rival->latent == NULL || result.held_loglik > rival->held_loglik) {
        SearchResult replaced = *rival;
        *rival = result;
        result = replaced;
    }
    return true;
}

// Online EM gets further for its work, and whole passes are needed to compare evidence. A model that has only
// been merged can do with those alone, if they are cheap. A diffuse HMM forgets most of its moves first: its
// emissions are enough to result them again, and it then ends in a better optimum than the one that it left.
static bool refit(Context *context, StateSearch *search, Fitted *fitted, bool explores) {
    const Corpus *train = search->train;
    bool is_diffuse = is_diffuse_hmm(fitted->latent);
    Budget budget = budget_of(is_diffuse ? DIFFUSE_REFIT : REFIT, epoch(train), search->plan.work);
    if (explores || is_diffuse || search->current.fit.pass_work > budget.work / REFIT.passes) {
        latent_smooth(fitted->latent, is_diffuse ? DIFFUSE_SMOOTHING : REFIT_SMOOTHING);
        if (!latent_fit_online(context, fitted->latent, &search->beam, &train->copies, budget) ||
            !latent_fit_prior(context, fitted->latent))
            return false;
    }
    progress(context, "learn: trying %s with %u states", fitted->latent->tied ? "an HMM" : "a PFA",
             fitted->latent->states);
    Budget passes = budget_of(CONVERGING, (double)train->distinct.steps, is_diffuse ? 0 : search->plan.work);
    return latent_converge(context, fitted->latent, &search->beam, &train->distinct, passes, tolerance(train),
                           &fitted->fit);
}

static void replace(Fitted *slot, Latent *latent, LatentScore fit) {
    latent_free(slot->latent);
    *slot = (Fitted){latent, fit};
}

// Makes the first `count` merges if that gains evidence, and otherwise tries fewer.
static bool try_merges(Context *context, StateSearch *search, const Merge *merges, size_t count,
                       bool explores, bool *merged) {
    for (int tries = 0; count > 0 && tries < 2 && !*merged; tries++, count /= 3) {
        SCOPED(Latent) *latent = latent_merge(context, search->current.latent, merges, count);
        Fitted trial = {latent};
        if (!latent || !refit(context, search, &trial, explores))
            return false;
        *merged = trial.fit.evidence > search->current.fit.evidence;
        if (*merged)
            replace(&search->current, TAKE(latent), trial.fit);
    }
    double before = search->held_loglik;
    if (*merged && !offer_result(context, search))
        return false;
    // Evidence goes on favouring merges in a diffuse HMM well after they have begun to hurt its predictions.
    search->is_past_peak = is_diffuse_hmm(search->current.latent) && search->held_loglik < before;
    return true;
}

// Merges once, if that pays. The estimated loss leaves out what refitting wins back, so it may be several
// times the saving, and a bold search tries the best pair whatever it seems to lose. Where many merges look
// worthwhile, only the nearly free ones are all made at once.
static bool merge_some(Context *context, StateSearch *search, bool is_bold, bool *merged) {
    const Latent *latent = search->current.latent;
    SCOPED_MEMORY Merge *merges = ALLOCATE(context, latent->states, Merge);
    double step_work = 60 + latent->states * (10 + 0.2 * latent->states); // As merge.c counts it, roughly.
    Budget budget = budget_of(RANKING, epoch(search->train), search->plan.work);
    double steps = fmin(budget.steps, fmin(MAX_RANKING_STEPS, budget.work / step_work));
    Pieces some = pieces_some(&search->train->copies, steps, &search->plan.random);
    size_t count = 0;
    if (!merges || !latent_rank_merges(context, latent, &search->beam, &some, merges, &count))
        return false;
    size_t at_once = latent->states / (latent->tied ? STATES_FOR_AN_HMM_MERGE : STATES_FOR_A_PFA_MERGE);
    size_t wanted = 0;
    while (wanted < count &&
           merges[wanted].loss < (wanted <= at_once ? 1 : NEARLY_FREE) * merges[wanted].saving)
        wanted++;
    if (!try_merges(context, search, merges, wanted, false, merged))
        return false;
    return *merged || !is_bold || try_merges(context, search, merges, count > 0, true, merged);
}

static bool sparsify(Context *context, StateSearch *search, bool *helped) {
    const Corpus *train = search->train;
    SCOPED(Latent) *latent = latent_copy(context, search->current.latent);
    if (latent == NULL)
        return false;
    double discount = SPARSE_COUNT * exp(3 * random_uniform(&search->plan.random) - 1.5) *
                      train->distinct.events / latent->rows;
    Budget budget = budget_of(SPARSIFYING, (double)train->distinct.steps, search->plan.work);
    Fitted trial = {latent};
    if (!latent_sparsify(context, latent, &search->beam, &train->distinct, budget, discount) ||
        !refit(context, search, &trial, false))
        return false;
    double gain = trial.fit.evidence - search->current.fit.evidence;
    if (gain > 0)
        replace(&search->current, TAKE(latent), trial.fit);
    *helped = gain > HELPFUL_GAIN * tolerance(train);
    return true;
}

// Takes states out, and in a bold search arcs too, until that stops paying.
static bool shrink(Context *context, StateSearch *search, bool is_bold) {
    for (bool changed = true; changed && has_work_left(search);) {
        changed = false;
        bool dares = is_bold && !is_diffuse_hmm(search->current.latent);
        if (!merge_some(context, search, dares, &changed) ||
            (dares && !changed && !sparsify(context, search, &changed)))
            return false;
    }
    return true;
}

// Some states are split even where that seems not to pay: the merges that follow may then result a better
// place for them, which is the way out of most local optima.
static bool grow(Context *context, StateSearch *search) {
    const Latent *latent = search->best.latent;
    uint32_t room = search->plan.max_states - latent->states;
    uint32_t most = latent->states / 2 + 2 < room ? latent->states / 2 + 2 : room;
    Pieces some = pieces_some(&search->train->copies, fmin(MAX_SPLITTING_STEPS, 2 * epoch(search->train)),
                              &search->plan.random);
    replace(&search->current,
            latent_split(context, latent, &search->beam, &some, 2 + latent->states / STATES_FOR_A_SPLIT, most,
                         &search->plan.random),
            (LatentScore){0});
    return search->current.latent && refit(context, search, &search->current, true) &&
           offer_result(context, search);
}

static bool fit_first_model(Context *context, StateSearch *search) {
    const Corpus *train = search->train;
    SearchPlan *plan = &search->plan;
    Latent *latent = search->current.latent =
        plan->start ? latent_from_pfa(context, plan->start, train, train->copies.events)
                    : latent_create(context, plan->first_states, train->symbol_count, plan->tied);
    if (latent == NULL)
        return false;
    if (plan->start)
        return latent_fit_prior(context, latent) && refit(context, search, &search->current, false);
    latent_randomize(latent, train->copies.events, &plan->random);
    Budget budget = budget_of(FIRST_FIT, epoch(train), plan->work);
    budget.steps = fmin(budget.steps, MAX_FIRST_STEPS);
    return latent_fit_online(context, latent, &search->beam, &train->copies, budget) &&
           latent_fit_prior(context, latent) &&
           latent_converge(context, latent, &search->beam, &train->distinct, (Budget){0}, 0,
                           &search->current.fit);
}

bool latent_search(Context *context, const Corpus *train, const Corpus *held, SearchPlan plan,
                   SearchResults *results) {
    SCOPED(StateSearch) search = {train, held, plan, .results = results};
    results->count = 1;
    if (!beam_start(context, &search.beam, plan.max_states,
                    random_stream(random_bits(&search.plan.random), 0)) ||
        !fit_first_model(context, &search) || !offer_result(context, &search))
        return false;
    for (int idle = 0; shrink(context, &search, idle > 0);) {
        double gain = search.best.latent ? search.current.fit.evidence - search.best.fit.evidence : INFINITY;
        if (search.best.latent == NULL || gain > LUCKY_GAIN)
            replace(&search.best, TAKE(search.current.latent), search.current.fit);
        idle = gain > HELPFUL_GAIN * tolerance(train) ? 0 : idle + 1;
        results->converged = idle >= MAX_IDLE_ROUNDS;
        if (results->converged || !has_work_left(&search))
            return make_result(context, &search, &search.best, &results->items[0]);
        if (!grow(context, &search))
            return false;
    }
    return false;
}

// A diffuse HMM only approximates its target, and the prefixes of words, which are few of the symbols, get
// the worst of that. They decide the probabilities of the likeliest words, so they are given more weight at
// the end.
bool latent_polish(Context *context, Latent *latent, const Corpus *corpus, double work, Random random) {
    SCOPED(Beam) beam = {0};
    if (!beam_start(context, &beam, latent->states, random))
        return false;
    if (!is_diffuse_hmm(latent))
        return latent_converge(context, latent, &beam, &corpus->distinct,
                               budget_of(POLISH, (double)corpus->distinct.steps, work),
                               tolerance(corpus) / POLISH_PRECISION, &(LatentScore){0});
    SCOPED_MEMORY Pieces prefixes = {0};
    latent_smooth(latent, POLISH_SMOOTHING);
    return corpus_prefixes(context, corpus, PREFIX_LENGTH, PREFIX_WEIGHT, &prefixes) &&
           latent_fit_online(context, latent, &beam, &corpus->copies,
                             budget_of(DIFFUSE_POLISH, epoch(corpus), work)) &&
           latent_fit_prior(context, latent) &&
           latent_fit_extra(context, latent, &beam, &prefixes,
                            budget_of(PREFIX_POLISH, (double)prefixes.steps, work));
}
