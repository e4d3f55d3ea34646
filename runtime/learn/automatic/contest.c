#include "runtime/learn/automatic/contest.h"

#include "runtime/base/parallel.h"
#include "runtime/infer/score.h"
#include "runtime/learn/automatic/stacking.h"
#include "runtime/learn/merging/state_merging.h"
#include "runtime/model/ngram.h"
#include "runtime/model/sample_builder.h"

// The constants of this file are empirical. learn(D) was tuned as a whole on the random targets that
// docs/learning.md describes, and no one value has a derivation. A step is a symbol or a stop that is read.

// The share of the pieces that is held out, which is twice as large in a small sample.
static const double HELD_SHARE = 0.1, SMALL_SAMPLE_PIECES = 3000;
static const double MAX_HELD_STEPS = 1.5e5;
static const double MAX_TRAIN_STEPS = 2.5e6; // Times the effort.

// The work of one search, as the beam counts it, on a sample of the usual size. For another size it is scaled
// by a power of the ratio, within bounds.
static const double USUAL_WORK = 1.1e10, USUAL_STEPS = 3e5;
static const double POWER_IF_SMALLER = 0.8, POWER_IF_LARGER = 0.25, MIN_SCALE = 2e-3, MAX_SCALE = 1.3;

// The order of n-grams rises until so many in a row have not helped, or the loss is this multiple of the
// least.
enum { MAX_ORDER = 32, MAX_IDLE_ORDERS = 3 };
static const double CLEARLY_WORSE = 1.01;
enum { MAX_MIXED_ARCS = 1500000 }; // An n-gram model that would expand to more joins no mixture.

// A search has one parameter for so much of its work. Whatever the sample, it may reach MIN_SEARCH_STATES.
enum { WORK_FOR_A_PARAMETER = 1000, MAX_SEARCH_PARAMETERS = 2000000 };
enum { MIN_SEARCH_STATES = 8, MAX_SEARCH_STATES = 256 };

// A random start has two states, and one more for each so much of the root of the steps, up to a limit.
enum { ROOT_FOR_A_PFA_STATE = 10, MAX_FIRST_PFA_STATES = 32 };
enum { ROOT_FOR_AN_HMM_STATE = 5, MAX_FIRST_HMM_STATES = 144, MAX_FIRST_HMM_STATES_FOR_A_SYMBOL = 16 };

// Searches that run side by side. The states of their starts, and their work, are multiples of the above.
enum { MAX_SEARCHES = 3 };
typedef struct {
    Family family;
    double size, work;
    bool starts_from_alergia;
} SearchRecipe;

// Where the target is deterministic, the third gives the simplest of the many models that are equal to it.
static const SearchRecipe FIRST_ROUND[MAX_SEARCHES] = {
    {FAMILY_HMM, 1, 0.65}, {FAMILY_PFA, 1, 0.65}, {FAMILY_PFA, 1, 0.65 / 4, true}};
static const SearchRecipe PFA_ROUND[MAX_SEARCHES] = {{FAMILY_PFA, 1.5, 0.85}, {FAMILY_PFA, 0, 0.85}};
static const SearchRecipe HMM_ROUND[MAX_SEARCHES] = {{FAMILY_HMM, 1, 0.9}, {FAMILY_HMM, 0.85, 0.9}};
static const SearchRecipe LONG_HMM_ROUND[MAX_SEARCHES] = {{FAMILY_HMM, 1.33, 1.6}, {FAMILY_HMM, 1.15, 1.6}};
enum { MAX_HMM_ROUNDS = 3 };

static const double NEARLY_AS_GOOD = 1.001; // As a ratio of log-likelihoods.
static const double EQUAL_EVIDENCE = 10;    // Within this many nats, and one more for each state.

// A gated product is not tried on fewer steps, where a model to read is worth more, nor if its trial could
// train on fewer events. The trial and the last run get these multiples of the work of a search, which is
// less than the later rounds and the refit that they replace.
static const double MIN_GATED_STEPS = 4000, TRIAL_WORK = 0.1, GATED_WORK = 1.4;

// Its order is higher than that of the best n-gram model, as far as so many more n-grams allow.
static const double TRIAL_EXTRA_NGRAMS = 5e5, EXTRA_NGRAMS = 2e6, MAX_EXTRA_ORDERS = 8;
static const double MAX_STAND_IN_ARCS = 1.5e7; // So that it can be written out within the usual limit.

// More passes gain little, and more members then gain more. Short of work, a narrow network does better.
static const double USEFUL_PASSES = 5, MAX_PASSES = 8, MAX_MEMBERS = 8;
enum { NARROW_UNITS = 64, WIDE_UNITS = 128 };

void contest_clear(Contest *contest) {
    for (size_t index = 0; index < contest->candidates.count; index++) {
        latent_free(contest->candidates.items[index].latent);
        release(contest->candidates.items[index].held_logs);
    }
    RELEASE_ALL(contest->candidates.items, contest->gated.held_logs);
    corpus_clear(&contest->whole);
    corpus_clear(&contest->train);
    corpus_clear(&contest->held);
    sample_release(contest->train_words);
    sample_release(contest->held_words);
    *contest = (Contest){0};
}

Candidate *best_candidate(const Contest *contest, Family family) {
    Candidate *best = NULL;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        Candidate *candidate = &contest->candidates.items[index];
        if ((family == FAMILY_ANY || candidate->family == family) &&
            (!best || candidate->held_loglik > best->held_loglik))
            best = candidate;
    }
    return best;
}

// Each copy is a row. They are shuffled, so any run of them is a random part of the sample.
static Sample *words_of_copies(Context *context, const Corpus *whole, size_t first, size_t end) {
    SCOPED(SampleBuilder) builder = {.declared = whole->alphabet};
    Symbol symbols[MAX_PIECE_LENGTH];
    for (const Piece *piece = whole->copies.items + first; piece < whole->copies.items + end; piece++) {
        for (uint32_t at = 0; at < piece->length; at++)
            symbols[at] = whole->originals[piece->symbols[at]];
        if (!sample_builder_add_row(context, &builder, (Word){symbols, piece->length},
                                    number_float(piece->weight), NULL))
            return NULL;
    }
    SCOPED(Sample) *rows = sample_builder_finish(context, &builder);
    return rows ? sample_distinct(context, rows) : NULL;
}

// A sample of a single piece has nothing to spare, and is scored on itself.
static bool hold_out(Context *context, Contest *contest, double effort) {
    const Pieces *copies = &contest->whole.copies;
    double count = (double)copies->count;
    double steps = (double)contest->whole.distinct.steps;
    size_t held = (size_t)ceil(
        count * fmin((count < SMALL_SAMPLE_PIECES ? 2 : 1) * HELD_SHARE, MAX_HELD_STEPS / steps));
    size_t first = held < copies->count ? held : 0;
    size_t end = (size_t)fmin(count, (double)first + ceil(count * MAX_TRAIN_STEPS * effort / steps));
    contest->held_words = words_of_copies(context, &contest->whole, 0, held);
    contest->train_words = contest->held_words ? words_of_copies(context, &contest->whole, first, end) : NULL;
    double cut_steps = 0;
    for (size_t index = 0; index < copies->count; index++)
        cut_steps +=
            copies->items[index].opens && copies->items[index].closes ? 0 : copies->items[index].length;
    contest->has_long_words = cut_steps > (double)copies->steps / 2;
    return contest->train_words &&
           corpus_make_part(context, &contest->held, &contest->whole, contest->held_words,
                            &contest->random) &&
           corpus_make_part(context, &contest->train, &contest->whole, contest->train_words,
                            &contest->random);
}

// Written out as an automaton an n-gram model is large, so of those that may be, only the best goes into
// mixtures.
static bool add_ngrams(Context *context, Contest *contest, NgramSmoothing smoothing) {
    double growth = (double)contest->whole.distinct.steps / (double)contest->train.distinct.steps;
    double best = -INFINITY;
    size_t mixable = SIZE_MAX;
    for (size_t order = 1, idle = 0; order <= MAX_ORDER && idle < MAX_IDLE_ORDERS; order++) {
        progress(context, "learn: trying ngram(%zu)", order);
        Candidate candidate = {FAMILY_NGRAM, .ngram = {order, smoothing, .floats = true},
                               .is_finalist = true};
        SCOPED(Machine) *model = learn_ngram(context, contest->train_words, &candidate.ngram);
        if (model == NULL || !vector_reserve(context, &contest->candidates, 1))
            return false;
        candidate.held_logs = log_probabilities(context, model, contest->held_words);
        if (candidate.held_logs == NULL)
            return false;
        const Ngram *ngram = as_ngram(model);
        for (uint32_t node = 0; node < ngram->context_count; node++)
            candidate.states += ngram->rows[node + 1] > ngram->rows[node];
        double loglik = candidate.held_loglik = held_loglik(&contest->held.distinct, candidate.held_logs);
        if (growth * (double)candidate.states * machine_symbol_count(model) <= MAX_MIXED_ARCS &&
            (mixable == SIZE_MAX || loglik > contest->candidates.items[mixable].held_loglik))
            mixable = contest->candidates.count;
        contest->candidates.items[contest->candidates.count++] = candidate;
        idle = loglik > best ? 0 : idle + 1;
        best = fmax(best, loglik);
        if (loglik < CLEARLY_WORSE * best)
            break;
    }
    if (mixable != SIZE_MAX)
        contest->candidates.items[mixable].is_mixable = true;
    return true;
}

// The number of states is bounded by what the sample could support, and by the size of the tables.
static SearchPlan plan_search(Contest *contest, SearchRecipe recipe) {
    bool tied = recipe.family == FAMILY_HMM;
    double symbols = fmax(1, names_count(contest->whole.alphabet));
    double parameters = fmin(MAX_SEARCH_PARAMETERS, contest->work / WORK_FOR_A_PARAMETER);
    double steps = (double)contest->train.distinct.steps;
    double affordable = tied ? fmin(parameters / symbols, 2 * sqrt(parameters)) : sqrt(parameters / symbols);
    double least = fmin(MIN_SEARCH_STATES, MAX_SEARCH_PARAMETERS / symbols / (tied ? 1 : MIN_SEARCH_STATES));
    double most = fmax(fmin(fmin(MAX_SEARCH_STATES, steps + 1), affordable), least);
    double first = tied ? fmin(fmin(MAX_FIRST_HMM_STATES, MAX_FIRST_HMM_STATES_FOR_A_SYMBOL * symbols),
                               sqrt(steps) / ROOT_FOR_AN_HMM_STATE + 2)
                        : fmin(MAX_FIRST_PFA_STATES, sqrt(steps) / ROOT_FOR_A_PFA_STATE + 2);
    return (SearchPlan){tied, (uint32_t)fmax(1, fmin(recipe.size * first, most)), (uint32_t)fmax(1, most),
                        contest->work * recipe.work, random_stream(random_bits(&contest->random), 0)};
}

// A trial is never written out, so it has the cheapest stand-in.
static GatedShape narrow_shape(const Contest *contest, double extra_ngrams) {
    double plain = (double)best_candidate(contest, FAMILY_NGRAM)->ngram.order;
    double extra = fmin(MAX_EXTRA_ORDERS, floor(extra_ngrams / (double)contest->whole.distinct.steps));
    return (GatedShape){(uint32_t)(plain + extra), NARROW_UNITS, .members = 1, .stand_in_order = 1};
}

static uint32_t stand_in_order(const Contest *contest) {
    size_t best = best_candidate(contest, FAMILY_NGRAM)->ngram.order;
    size_t order = 1;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        const Candidate *other = &contest->candidates.items[index];
        if (other->ngram.order > order &&
            (double)other->states * names_count(contest->whole.alphabet) <= MAX_STAND_IN_ARCS)
            order = other->ngram.order;
    }
    return (uint32_t)(order < best ? order : best);
}

static double affordable_passes(const Sample *words, GatedShape shape, double work) {
    return work / gated_event_cost(words, shape) / gated_events_in_pass(words);
}

// Members come in pairs, for two threads.
GatedOptions contest_plan_gated(const Contest *contest, const Sample *words) {
    GatedShape shape = narrow_shape(contest, EXTRA_NGRAMS);
    shape.stand_in_order = stand_in_order(contest);
    if (affordable_passes(words, shape, GATED_WORK * contest->work) > 2 * USEFUL_PASSES)
        shape.units = WIDE_UNITS;
    double passes = affordable_passes(words, shape, GATED_WORK * contest->work);
    shape.members = 2 * (uint32_t)fmax(1, fmin(MAX_MEMBERS, passes / USEFUL_PASSES) / 2);
    return (GatedOptions){shape, fmin(MAX_PASSES, passes / shape.members), contest->options.seed};
}

// Leaves the logarithms NULL if the sample rules a gated product out.
static bool run_gated_trial(Context *context, const Contest *contest, double **held_logs) {
    const Sample *words = contest->train_words;
    GatedOptions options = {narrow_shape(contest, TRIAL_EXTRA_NGRAMS), .seed = contest->options.seed};
    options.passes = fmin(USEFUL_PASSES, affordable_passes(words, options.shape, TRIAL_WORK * contest->work));
    if (!contest->options.may_be_gated || names_count(words->alphabet) > GATED_MAX_SYMBOLS ||
        fmin(1, options.passes) * (double)contest->train.distinct.steps < MIN_GATED_STEPS)
        return true;
    SCOPED(Machine) *model = train_gated(context, words, &options);
    *held_logs = model ? log_probabilities(context, model, contest->held_words) : NULL;
    return *held_logs != NULL;
}

typedef struct {
    Contest *contest;
    size_t count;
    SearchPlan plans[MAX_SEARCHES];
    SearchResults results[MAX_SEARCHES];
} Round;

DEFINE_CLEANUP(Round, round) {
    for (size_t index = 0; index < MAX_SEARCHES; index++)
        search_results_clear(&round->results[index]);
}

// In the first round one thread would be idle for a while, and there the trial comes after the searches.
static bool run_search(Context *context, size_t index, void *data) {
    Round *round = data;
    if (index == round->count)
        return run_gated_trial(context, round->contest, &round->contest->gated.held_logs);
    return latent_search(context, &round->contest->train, &round->contest->held, round->plans[index],
                         &round->results[index]);
}

static bool run_round(Context *context, Contest *contest, const SearchRecipe *recipes) {
    SCOPED(Round) round = {contest};
    SCOPED(Machine) *dpfa = NULL;
    size_t count = 0;
    for (; count < MAX_SEARCHES && recipes[count].work > 0; count++) {
        SearchPlan *plan = &round.plans[count];
        *plan = plan_search(contest, recipes[count]);
        if (!recipes[count].starts_from_alergia)
            continue;
        dpfa = learn_alergia(context, contest->train_words,
                             &(MergingOptions){.states = plan->max_states / 2 + 1});
        if (dpfa == NULL)
            return false;
        plan->start = as_automaton(dpfa);
    }
    round.count = count;
    if (!parallel_for(context, count + (recipes == FIRST_ROUND), run_search, &round))
        return false;
    for (size_t search = 0; search < count; search++) {
        contest->converged[recipes[search].family] |= round.results[search].converged;
        for (size_t index = 0; index < round.results[search].count; index++) {
            SearchResult *found = &round.results[search].items[index];
            size_t states = found->latent->states;
            if (!vector_push(context, &contest->candidates,
                             (Candidate){recipes[search].family, TAKE(found->latent), .states = states,
                                         .is_mixable = true, .is_finalist = index == 0,
                                         TAKE(found->held_logs), found->held_loglik, found->evidence}))
                return false;
        }
    }
    return true;
}

// When two searches from unlike starts end at the same size and evidence, a third is unlikely to do better.
static bool pfa_searches_agree(const Contest *contest) {
    const Candidate *first = NULL;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        const Candidate *candidate = &contest->candidates.items[index];
        if (candidate->family != FAMILY_PFA || !candidate->is_finalist)
            continue;
        if (first)
            return first->states == candidate->states &&
                   fabs(first->evidence - candidate->evidence) < EQUAL_EVIDENCE + (double)first->states;
        first = candidate;
    }
    return false;
}

// More searches in the family that leads. HMMs that do not converge differ much from one search to the next.
// On a small sample that is noise, which a mixture of many evens out; on a large one the searches were too
// short.
bool contest_run_later_rounds(Context *context, Contest *contest) {
    const Candidate *pfa = best_candidate(contest, FAMILY_PFA);
    const Candidate *hmm = best_candidate(contest, FAMILY_HMM);
    // A PFA with diffuse transitions has found no structure of its own, and then a close HMM is enough.
    bool hmm_leads = latent_is_diffuse(pfa->latent)
                         ? hmm->held_loglik > NEARLY_AS_GOOD * pfa->held_loglik
                         : !fits_as_well(&contest->held.distinct, pfa->held_logs, hmm->held_logs, SLACK);
    contest->leader = hmm_leads ? FAMILY_HMM : FAMILY_PFA;
    if (!hmm_leads)
        return pfa_searches_agree(contest) || run_round(context, contest, PFA_ROUND);
    if (!contest->converged[FAMILY_HMM] && (double)contest->train.distinct.steps > 2 * USUAL_STEPS)
        return run_round(context, contest, LONG_HMM_ROUND);
    for (int rounds = contest->converged[FAMILY_HMM] ? 1 : MAX_HMM_ROUNDS; rounds > 0; rounds--)
        if (!run_round(context, contest, HMM_ROUND))
            return false;
    return true;
}

bool contest_start(Context *context, Contest *contest, const Sample *words, AutomaticOptions options) {
    *contest = (Contest){words, options, .random = random_stream(options.seed, 0),
                         .gated = {FAMILY_GATED, .is_finalist = true}};
    if (!corpus_make(context, &contest->whole, words, false, &contest->random) ||
        !hold_out(context, contest, options.effort))
        return false;
    double size = (double)contest->whole.distinct.steps / USUAL_STEPS;
    double scale = pow(size, size < 1 ? POWER_IF_SMALLER : POWER_IF_LARGER);
    contest->work = options.effort * USUAL_WORK * fmax(MIN_SCALE, fmin(scale, MAX_SCALE));
    return add_ngrams(context, contest, SMOOTHING_KNESER_NEY) &&
           add_ngrams(context, contest, SMOOTHING_WITTEN_BELL) && run_round(context, contest, FIRST_ROUND);
}
