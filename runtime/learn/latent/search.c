#include "runtime/learn/latent/search.h"

#include "runtime/learn/latent/machine.h"
#include "runtime/learn/latent/merge.h"
#include "runtime/learn/latent/split.h"

enum { MAX_IDLE_ROUNDS = 3, OPENING_LENGTH = 2 };

// A move has helped if it gains this many times the tolerance of a fit.
static const double PROGRESS = 6;

// A model that wins by fewer nats than this has only picked up arcs that fit the luck of the sample.
static const double CHANCE_GAIN = 3;

typedef struct {
    Latent *latent;
    LatentScore fit;
} Fitted;

typedef struct {
    const Corpus *kept, *held;
    SearchPlan plan;
    Beam beam;
    Fitted current, best;
    Finds *finds;
    double held_loglik; // Of the current model.
    bool is_past_peak;
} StateSearch;

static void search_clear(StateSearch *search) {
    beam_clear(&search->beam);
    latent_free(search->current.latent);
    latent_free(search->best.latent);
}

DEFINE_SCOPED_VALUE(StateSearch, search_clear)

static void find_clear(Find *find) {
    latent_free(find->latent);
    release(find->held_logs);
    *find = (Find){0};
}

DEFINE_SCOPED_VALUE(Find, find_clear)

void finds_clear(Finds *finds) {
    for (size_t index = 0; index < MAX_FINDS; index++)
        find_clear(&finds->items[index]);
    finds->count = 0;
}

// A move that has begun is finished, so none begins at the very end.
static bool has_work_left(const StateSearch *search) {
    return !search->is_past_peak && search->beam.work < 0.9 * search->plan.work;
}

// The steps of one pass, or of a few where the words repeat so much that a pass is too short for batches.
static double epoch(const Corpus *corpus) {
    return fmin((double)corpus->copies.steps, 4.0 * (double)corpus->distinct.steps) + 200;
}

static bool is_diffuse_hmm(const Latent *latent) {
    return latent->tied && latent_is_diffuse(latent);
}

static double tolerance(const Corpus *corpus) {
    return fmax(0.02, 3e-5 * fmin(corpus->distinct.events, epoch(corpus)));
}

static bool make_find(Context *context, StateSearch *search, const Fitted *fitted, Find *find) {
    const Pieces *held = &search->held->distinct;
    find->evidence = fitted->fit.evidence;
    find->latent = latent_copy(context, fitted->latent);
    find->held_logs = ALLOCATE(context, held->count, double);
    if (!find->latent || !find->held_logs)
        return false;
    latent_refresh(find->latent, 0);
    return latent_score(context, find->latent, &search->beam, held, find->held_logs, &find->held_loglik);
}

// Keeps the current model among the finds after the first, in place of one of about its size or else of the
// worst: models that differ make a better mixture.
static bool offer_find(Context *context, StateSearch *search) {
    SCOPED(Find) find = {0};
    if (!make_find(context, search, &search->current, &find))
        return false;
    search->held_loglik = find.held_loglik;
    Finds *finds = search->finds;
    Find *rival = NULL;
    for (Find *other = finds->items + 1; other < finds->items + finds->count; other++)
        if (fabs(log((double)other->latent->states / find.latent->states)) < 0.1 &&
            (!rival || other->held_loglik < rival->held_loglik))
            rival = other;
    if (rival == NULL && finds->count < MAX_FINDS)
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
// been merged can do with those alone, if they are cheap. A diffuse HMM forgets most of its moves first: its
// emissions are enough to find them again, and it then ends in a better optimum than the one that it left.
static bool refit(Context *context, StateSearch *search, Fitted *fitted, bool explores) {
    const Corpus *kept = search->kept;
    bool is_diffuse = is_diffuse_hmm(fitted->latent);
    double work = search->plan.work / (is_diffuse ? 7 : 24);
    if (explores || is_diffuse || search->current.fit.pass_work > work / 6) {
        latent_loosen(fitted->latent, is_diffuse ? 0.9 : 0.1);
        Allowance allowance = {(is_diffuse ? 20 : 6) * epoch(kept), work};
        if (!latent_fit_online(context, fitted->latent, &search->beam, &kept->copies, allowance) ||
            !latent_fit_prior(context, fitted->latent))
            return false;
    }
    progress(context, "learn: trying %s with %u states", fitted->latent->tied ? "an HMM" : "a PFA",
             fitted->latent->states);
    Allowance passes = {24 * (double)kept->distinct.steps, is_diffuse ? 0 : work / 2};
    return latent_converge(context, fitted->latent, &search->beam, &kept->distinct, passes, tolerance(kept),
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
    if (*merged && !offer_find(context, search))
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
    double step_work = 60 + latent->states * (10 + 0.2 * latent->states);
    double steps = fmin(epoch(search->kept), fmin(8e4, search->plan.work / 60 / step_work));
    Pieces some = pieces_some(&search->kept->copies, steps, &search->plan.random);
    size_t count = 0;
    if (!merges || !latent_rank_merges(context, latent, &search->beam, &some, merges, &count))
        return false;
    size_t at_once = latent->states / (latent->tied ? 4 : 6);
    size_t wanted = 0;
    while (wanted < count && merges[wanted].loss < (wanted <= at_once ? 1 : 0.03) * merges[wanted].saving)
        wanted++;
    if (!try_merges(context, search, merges, wanted, false, merged))
        return false;
    return *merged || !is_bold || try_merges(context, search, merges, count > 0, true, merged);
}

static bool thin_arcs(Context *context, StateSearch *search, bool *thinned) {
    const Corpus *kept = search->kept;
    SCOPED(Latent) *latent = latent_copy(context, search->current.latent);
    if (latent == NULL)
        return false;
    double discount =
        0.03 * exp(3 * random_uniform(&search->plan.random) - 1.5) * kept->distinct.events / latent->rows;
    Allowance allowance = {20.0 * (double)kept->distinct.steps, search->plan.work / 48};
    Fitted trial = {latent};
    if (!latent_starve(context, latent, &search->beam, &kept->distinct, allowance, discount) ||
        !refit(context, search, &trial, false))
        return false;
    double gain = trial.fit.evidence - search->current.fit.evidence;
    if (gain > 0)
        replace(&search->current, TAKE(latent), trial.fit);
    *thinned = gain > PROGRESS * tolerance(kept);
    return true;
}

// Takes states out, and in a bold search arcs too, until that stops paying.
static bool shrink(Context *context, StateSearch *search, bool is_bold) {
    for (bool changed = true; changed && has_work_left(search);) {
        changed = false;
        bool dares = is_bold && !is_diffuse_hmm(search->current.latent);
        if (!merge_some(context, search, dares, &changed) ||
            (dares && !changed && !thin_arcs(context, search, &changed)))
            return false;
    }
    return true;
}

// Some states are split even where that seems not to pay: the merges that follow may then find a better place
// for them, which is the way out of most local optima.
static bool grow(Context *context, StateSearch *search) {
    const Latent *latent = search->best.latent;
    uint32_t room = search->plan.most_states - latent->states;
    uint32_t most = latent->states / 2 + 2 < room ? latent->states / 2 + 2 : room;
    Pieces some =
        pieces_some(&search->kept->copies, fmin(4e5, 2 * epoch(search->kept)), &search->plan.random);
    replace(&search->current,
            latent_split(context, latent, &search->beam, &some, 2 + latent->states / 6, most,
                         &search->plan.random),
            (LatentScore){0});
    return search->current.latent && refit(context, search, &search->current, true) &&
           offer_find(context, search);
}

static bool start_at_random(Context *context, StateSearch *search) {
    const Corpus *kept = search->kept;
    Latent *latent = search->current.latent =
        latent_create(context, search->plan.first_states, kept->symbol_count, search->plan.tied);
    if (latent == NULL)
        return false;
    latent_randomize(latent, kept->copies.events, &search->plan.random);
    Allowance allowance = {fmin(3e6, 20 * epoch(kept)), search->plan.work / 5};
    return latent_fit_online(context, latent, &search->beam, &kept->copies, allowance) &&
           latent_fit_prior(context, latent) &&
           latent_converge(context, latent, &search->beam, &kept->distinct, (Allowance){0}, 0,
                           &search->current.fit);
}

static bool start_from_pfa(Context *context, StateSearch *search) {
    search->current.latent =
        latent_from_pfa(context, search->plan.start, search->kept, search->kept->copies.events);
    return search->current.latent && latent_fit_prior(context, search->current.latent) &&
           refit(context, search, &search->current, false);
}

static bool start(Context *context, StateSearch *search) {
    return beam_start(context, &search->beam, search->plan.most_states,
                      random_stream(random_bits(&search->plan.random), 0)) &&
           (search->plan.start ? start_from_pfa : start_at_random)(context, search) &&
           offer_find(context, search);
}

bool latent_search(Context *context, const Corpus *kept, const Corpus *held, SearchPlan plan, Finds *finds) {
    SCOPED(StateSearch) search = {kept, held, plan, .finds = finds};
    finds->count = 1;
    if (!start(context, &search))
        return false;
    for (int idle = 0; shrink(context, &search, idle > 0);) {
        double gain = search.best.latent ? search.current.fit.evidence - search.best.fit.evidence : INFINITY;
        if (search.best.latent == NULL || gain > CHANCE_GAIN)
            replace(&search.best, TAKE(search.current.latent), search.current.fit);
        idle = gain > PROGRESS * tolerance(kept) ? 0 : idle + 1;
        finds->settled = idle >= MAX_IDLE_ROUNDS;
        if (finds->settled || !has_work_left(&search))
            return make_find(context, &search, &search.best, &finds->items[0]);
        if (!grow(context, &search))
            return false;
    }
    return false;
}

// A diffuse HMM only approximates its target, and the beginnings of words, which are few of the symbols, get
// the worst of that. They decide the chances of the likeliest words, so they are given more weight at the
// end.
static bool polish_diffuse(Context *context, Latent *latent, Beam *beam, const Corpus *corpus, double work) {
    SCOPED_MEMORY Pieces openings = {0};
    if (!corpus_openings(context, corpus, OPENING_LENGTH, 200, &openings))
        return false;
    latent_loosen(latent, 0.01);
    if (!latent_fit_online(context, latent, beam, &corpus->copies, (Allowance){20 * epoch(corpus), work}) ||
        !latent_fit_prior(context, latent))
        return false;
    return latent_fit_extra(context, latent, beam, &openings,
                            (Allowance){40.0 * (double)openings.steps, work / 10});
}

bool latent_polish(Context *context, Latent *latent, const Corpus *corpus, double work, Random random) {
    SCOPED(Beam) beam = {0};
    if (!beam_start(context, &beam, latent->states, random))
        return false;
    if (is_diffuse_hmm(latent))
        return polish_diffuse(context, latent, &beam, corpus, work);
    Allowance allowance = {60.0 * (double)corpus->distinct.steps, work};
    return latent_converge(context, latent, &beam, &corpus->distinct, allowance, tolerance(corpus) / 30,
                           &(LatentScore){0});
}
