#include "runtime/learn/latent_search.h"

#include "runtime/learn/chain.h"
#include "runtime/learn/latent_merge.h"
#include "runtime/learn/latent_split.h"

enum { MOST_IDLE_ROUNDS = 3 };

typedef struct {
    Latent *latent;
    Fit fit;
} Fitted;

typedef struct {
    const Corpus *kept, *held;
    SearchPlan plan;
    Beam beam;
    Fitted current, best;
    double pass_work; // What the last whole pass cost.
    Finds *finds;
} Search;

static void search_clear(Search *search) {
    beam_clear(&search->beam);
    latent_free(search->current.latent);
    latent_free(search->best.latent);
}

DEFINE_SCOPED_VALUE(Search, search_clear)

static void find_clear(Find *find) {
    latent_free(find->latent);
    release(find->held_logs);
    *find = (Find){0};
}

DEFINE_SCOPED_VALUE(Find, find_clear)

void finds_clear(Finds *finds) {
    for (size_t index = 0; index < MOST_FINDS; index++)
        find_clear(&finds->items[index]);
    finds->count = 0;
}

static bool has_work_left(const Search *search) {
    return search->beam.work < search->plan.work;
}

// The steps of one pass, or of a few where the words repeat so much that a pass is too short for batches.
static double epoch(const Corpus *corpus) {
    return fmin((double)corpus->copies.steps, 4.0 * (double)corpus->distinct.steps) + 200;
}

static double tolerance(const Corpus *corpus) {
    return fmax(0.02, 3e-5 * fmin(corpus->distinct.events, epoch(corpus)));
}

static bool make_find(Context *context, Search *search, const Latent *latent, Find *find) {
    const Pieces *held = &search->held->distinct;
    find->latent = latent_copy(context, latent);
    find->held_logs = ALLOCATE(context, held->count, double);
    if (!find->latent || !find->held_logs)
        return false;
    latent_refresh(find->latent, 0);
    return latent_score(context, find->latent, &search->beam, held, find->held_logs, &find->held_loglik);
}

// Keeps the current model among the finds after the first, in place of one of about its size or else of the
// worst: models that differ make a better mixture.
static bool offer_find(Context *context, Search *search) {
    SCOPED(Find) find = {0};
    if (!make_find(context, search, search->current.latent, &find))
        return false;
    Finds *finds = search->finds;
    Find *rival = NULL;
    for (Find *other = finds->items + 1; other < finds->items + finds->count; other++)
        if (fabs(log((double)other->latent->states / find.latent->states)) < 0.1 &&
            (!rival || other->held_loglik < rival->held_loglik))
            rival = other;
    if (rival == NULL && finds->count < MOST_FINDS)
        rival = &finds->items[finds->count++];
    bool takes_worst = rival == NULL;
    for (Find *other = finds->items + 1; takes_worst && other < finds->items + finds->count; other++)
        rival = !rival || other->held_loglik < rival->held_loglik ? other : rival;
    if (rival->latent == NULL || find.held_loglik > rival->held_loglik) {
        Find replaced = *rival;
        *rival = find;
        find = replaced;
    }
    return true;
}

// Online EM gets further for its work, and whole passes are needed to compare evidence. A model that has only
// been merged can do with those alone, if they are cheap.
static bool refit(Context *context, Search *search, Fitted *fitted, bool explores) {
    const Corpus *kept = search->kept;
    double work = search->plan.work / 24;
    if (explores || search->pass_work > work / 6) {
        latent_loosen(fitted->latent, 0.03);
        if (!latent_fit_online(context, fitted->latent, &search->beam, &kept->copies,
                               (Allowance){6 * epoch(kept), work}) ||
            !latent_fit_prior(context, fitted->latent))
            return false;
    }
    progress(context, "learn: trying %s with %u states", fitted->latent->tied ? "an HMM" : "a PFA",
             fitted->latent->states);
    Allowance passes = {12.0 * (double)kept->distinct.steps, work / 2};
    if (!latent_converge(context, fitted->latent, &search->beam, &kept->distinct, passes, tolerance(kept),
                         &fitted->fit))
        return false;
    search->pass_work = fitted->fit.pass_work;
    return true;
}

static void replace(Fitted *slot, Latent *latent, Fit fit) {
    latent_free(slot->latent);
    *slot = (Fitted){latent, fit};
}

// Makes the first `count` merges if that gains evidence, and otherwise tries fewer.
static bool try_merges(Context *context, Search *search, const Merge *merges, size_t count, bool *merged) {
    for (int tries = 0; count > 0 && tries < 2 && !*merged; tries++, count /= 3) {
        SCOPED(Latent) *latent = latent_merge(context, search->current.latent, merges, count);
        Fitted trial = {latent};
        if (!latent || !refit(context, search, &trial, false))
            return false;
        *merged = trial.fit.evidence > search->current.fit.evidence;
        if (*merged)
            replace(&search->current, TAKE(latent), trial.fit);
    }
    return !*merged || offer_find(context, search);
}

// Merges until that stops paying. The estimated loss leaves out what refitting wins back, so it may be
// several times the saving. Where many merges look worthwhile, only the nearly free ones are all made at
// once.
static bool shrink(Context *context, Search *search) {
    for (bool merged = true; merged && has_work_left(search);) {
        const Latent *latent = search->current.latent;
        SCOPED_MEMORY Merge *merges = ALLOCATE(context, latent->states, Merge);
        double step_work = 60 + latent->states * (10 + 0.2 * latent->states);
        Pieces some = pieces_some(&search->kept->copies,
                                  fmin(epoch(search->kept), fmin(8e4, search->plan.work / 60 / step_work)),
                                  &search->plan.random);
        size_t count = 0;
        if (!merges || !latent_rank_merges(context, latent, &search->beam, &some, merges, &count))
            return false;
        size_t wanted = 0;
        while (wanted < count &&
               merges[wanted].loss < (wanted <= latent->states / 6 ? 1 : 0.03) * merges[wanted].saving)
            wanted++;
        merged = false;
        if (!try_merges(context, search, merges, wanted, &merged))
            return false;
    }
    return true;
}

// Some states are split even where that seems not to pay: the merges that follow may then find a better place
// for them, which is the way out of most local optima.
static bool grow(Context *context, Search *search) {
    const Latent *latent = search->best.latent;
    uint32_t room = search->plan.most_states - latent->states;
    uint32_t most = latent->states / 2 + 2 < room ? latent->states / 2 + 2 : room;
    Pieces some =
        pieces_some(&search->kept->copies, fmin(4e5, 2 * epoch(search->kept)), &search->plan.random);
    replace(&search->current,
            latent_split(context, latent, &search->beam, &some, 2 + latent->states / 6, most,
                         &search->plan.random),
            (Fit){0});
    return search->current.latent && refit(context, search, &search->current, true) &&
           offer_find(context, search);
}

static bool start(Context *context, Search *search) {
    const Corpus *kept = search->kept;
    Latent *latent = search->current.latent =
        latent_create(context, search->plan.first_states, kept->symbol_count, search->plan.tied);
    if (!latent || !beam_start(context, &search->beam, search->plan.most_states,
                               random_stream(random_bits(&search->plan.random), 0)))
        return false;
    latent_randomize(latent, kept->copies.events, &search->plan.random);
    Allowance allowance = {fmin(3e6, 20 * epoch(kept)), search->plan.work / 5};
    return latent_fit_online(context, latent, &search->beam, &kept->copies, allowance) &&
           refit(context, search, &search->current, true) && offer_find(context, search);
}

bool latent_search(Context *context, const Corpus *kept, const Corpus *held, SearchPlan plan, Finds *finds) {
    SCOPED(Search) search = {kept, held, plan, .best.fit.evidence = -INFINITY, .finds = finds};
    finds->count = 1;
    if (!start(context, &search))
        return false;
    for (int idle = 0; shrink(context, &search);) {
        double gain = search.current.fit.evidence - search.best.fit.evidence;
        if (gain > 0 || search.best.latent == NULL)
            replace(&search.best, TAKE(search.current.latent), search.current.fit);
        idle = gain > 3 * tolerance(kept) ? 0 : idle + 1;
        finds->settled = idle >= MOST_IDLE_ROUNDS;
        if (finds->settled || !has_work_left(&search))
            return make_find(context, &search, search.best.latent, &finds->items[0]);
        if (!grow(context, &search))
            return false;
    }
    return false;
}

bool latent_polish(Context *context, Latent *latent, const Corpus *corpus, double work, Random random) {
    SCOPED(Beam) beam = {0};
    if (!beam_start(context, &beam, latent->states, random))
        return false;
    latent_loosen(latent, 0.01);
    Fit fit;
    Allowance allowance = {60.0 * (double)corpus->distinct.steps, work};
    if (!latent_converge(context, latent, &beam, &corpus->distinct, allowance, tolerance(corpus) / 30, &fit))
        return false;
    return true;
}
