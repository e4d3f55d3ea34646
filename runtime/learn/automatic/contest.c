#include "runtime/learn/automatic/contest.h"

#include "runtime/base/parallel.h"
#include "runtime/infer/score.h"
#include "runtime/learn/automatic/stacking.h"
#include "runtime/learn/merging/state_merging.h"
#include "runtime/model/ngram.h"
#include "runtime/model/sample_builder.h"

enum { MAX_SEARCHES = 3, MAX_ORDER = 32, MAX_MIXED_ARCS = 1500000, MAX_SEARCH_CELLS = 2000000 };

// The work of one search on a sample of this many symbols. It grows more slowly than the sample.
static const double USUAL_STEPS = 3e5;
static const double USUAL_WORK = 1.1e10;

// Searching reads at most this many symbols of a sample, and holds out at most this many.
static const double MAX_KEPT_STEPS = 2.5e6;
static const double MAX_HELD_STEPS = 1.5e5;

void contest_clear(Contest *contest) {
    for (size_t index = 0; index < contest->candidates.count; index++) {
        latent_free(contest->candidates.items[index].latent);
        release(contest->candidates.items[index].held_logs);
    }
    release(contest->candidates.items);
    corpus_clear(&contest->whole);
    corpus_clear(&contest->kept);
    corpus_clear(&contest->held);
    sample_release(contest->kept_words);
    sample_release(contest->held_words);
    *contest = (Contest){0};
}

void candidate_describe(Text *text, const Candidate *candidate) {
    if (candidate->latent)
        text_printf(text, "%s of %zu state%s", candidate->latent->tied ? "HMM" : "PFA", candidate->states,
                    plural(candidate->states));
    else
        text_printf(text, "ngram(%zu%s)", candidate->ngram.order,
                    candidate->ngram.smoothing == SMOOTHING_WITTEN_BELL ? ", smoothing: \"witten-bell\""
                                                                        : "");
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
static bool divide(Context *context, Contest *contest, double effort) {
    const Pieces *copies = &contest->whole.copies;
    double count = (double)copies->count;
    double steps = (double)contest->whole.distinct.steps;
    size_t held = (size_t)ceil(count * fmin(count < 3000 ? 0.2 : 0.1, MAX_HELD_STEPS / steps));
    size_t first = held < copies->count ? held : 0;
    size_t end = (size_t)fmin(count, (double)first + ceil(count * MAX_KEPT_STEPS * effort / steps));
    contest->held_words = words_of_copies(context, &contest->whole, 0, held);
    contest->kept_words = contest->held_words ? words_of_copies(context, &contest->whole, first, end) : NULL;
    double cut_steps = 0;
    for (size_t index = 0; index < copies->count; index++)
        cut_steps +=
            copies->items[index].opens && copies->items[index].closes ? 0 : copies->items[index].length;
    contest->has_long_words = cut_steps > (double)copies->steps / 2;
    return contest->kept_words &&
           corpus_make_part(context, &contest->held, &contest->whole, contest->held_words,
                            &contest->random) &&
           corpus_make_part(context, &contest->kept, &contest->whole, contest->kept_words, &contest->random);
}

static size_t context_count(const Ngram *ngram) {
    size_t count = 0;
    for (uint32_t node = 0; node < ngram->node_count; node++)
        count += ngram->rows[node + 1] > ngram->rows[node];
    return count;
}

static bool enter_ngram(Context *context, Contest *contest, NgramOptions options) {
    progress(context, "learn: trying ngram(%zu)", options.order);
    SCOPED(Machine) *model = learn_ngram(context, contest->kept_words, &options);
    SCOPED_MEMORY double *logs = model ? log_probabilities(context, model, contest->held_words) : NULL;
    if (logs == NULL)
        return false;
    Candidate candidate = {.ngram = options, .states = context_count(as_ngram(model)), .is_finalist = true};
    double growth = (double)contest->whole.distinct.steps / (double)contest->kept.distinct.steps;
    candidate.is_mixable = growth * (double)candidate.states * machine_symbol_count(model) <= MAX_MIXED_ARCS;
    candidate.held_loglik = held_loglik(&contest->held.distinct, logs);
    candidate.held_logs = logs;
    return vector_push(context, &contest->candidates, candidate) && TAKE(logs);
}

// Written out as an automaton an n-gram model is large, so of those that may be, only the best goes into
// mixtures.
static void keep_best_mixable(Candidate *first, const Candidate *end) {
    Candidate *best = NULL;
    for (Candidate *candidate = first; candidate < end; candidate++) {
        if (candidate->is_mixable && (!best || candidate->held_loglik > best->held_loglik))
            best = candidate;
        candidate->is_mixable = false;
    }
    if (best)
        best->is_mixable = true;
}

// Raises the order until three in a row have not helped, or one is clearly worse.
static bool enter_ngrams(Context *context, Contest *contest, NgramSmoothing smoothing) {
    size_t first = contest->candidates.count;
    double best = -INFINITY;
    for (size_t order = 1, idle = 0; order <= MAX_ORDER && idle < 3; order++) {
        if (!enter_ngram(context, contest,
                         (NgramOptions){.order = order, .smoothing = smoothing, .floats = true}))
            return false;
        double loglik = contest->candidates.items[contest->candidates.count - 1].held_loglik;
        idle = loglik > best ? 0 : idle + 1;
        best = fmax(best, loglik);
        if (loglik < 1.01 * best)
            break;
    }
    keep_best_mixable(contest->candidates.items + first,
                      contest->candidates.items + contest->candidates.count);
    return true;
}

// The number of states is bounded by what the sample could support, and by the size of the tables.
static SearchPlan plan_search(Contest *contest, bool tied, double width) {
    double symbols = fmax(1, names_count(contest->whole.alphabet));
    double cells = fmin(MAX_SEARCH_CELLS, contest->work / 1000);
    double steps = (double)contest->kept.distinct.steps;
    double most =
        fmin(fmin(256, steps + 1), tied ? fmin(cells / symbols, 2 * sqrt(cells)) : sqrt(cells / symbols));
    most = fmax(most, fmin(8, MAX_SEARCH_CELLS / symbols / (tied ? 1 : 8)));
    double first = width * fmin(tied ? fmin(144, 16 * symbols) : 32, sqrt(steps) / (tied ? 5 : 10) + 2);
    return (SearchPlan){tied, (uint32_t)fmax(1, fmin(first, most)), (uint32_t)fmax(1, most), contest->work,
                        random_stream(random_bits(&contest->random), 0)};
}

typedef struct {
    const Contest *contest;
    const SearchPlan *plans;
    Finds finds[MAX_SEARCHES];
} Round;

static void round_clear(Round *round) {
    for (size_t index = 0; index < MAX_SEARCHES; index++)
        finds_clear(&round->finds[index]);
}

DEFINE_SCOPED_VALUE(Round, round_clear)

static bool run_search(Context *context, size_t index, void *data) {
    Round *round = data;
    return latent_search(context, &round->contest->kept, &round->contest->held, round->plans[index],
                         &round->finds[index]);
}

static bool enter_finds(Context *context, Contest *contest, Finds *finds) {
    if (!vector_reserve(context, &contest->candidates, finds->count))
        return false;
    for (size_t index = 0; index < finds->count; index++) {
        Find *find = &finds->items[index];
        Candidate candidate = {.states = find->latent->states,
                               .is_mixable = true,
                               .is_finalist = index == 0,
                               .held_loglik = find->held_loglik,
                               .evidence = find->evidence};
        candidate.latent = TAKE(find->latent);
        candidate.held_logs = TAKE(find->held_logs);
        contest->candidates.items[contest->candidates.count++] = candidate;
        contest->settled[candidate.latent->tied] |= finds->settled;
    }
    return true;
}

static bool run_round(Context *context, Contest *contest, const SearchPlan *plans, size_t count) {
    SCOPED(Round) round = {contest, plans};
    bool ok = parallel_for(context, count, run_search, &round);
    for (size_t index = 0; ok && index < count; index++)
        ok = enter_finds(context, contest, &round.finds[index]);
    return ok;
}

// Each shape once, and a short search from what state merging finds. Where the target is deterministic, that
// gives the plainest of the many models that are equal to it.
static bool run_first_round(Context *context, Contest *contest) {
    SearchPlan plans[MAX_SEARCHES];
    for (size_t index = 0; index < MAX_SEARCHES; index++) {
        plans[index] = plan_search(contest, index == 0, 1);
        plans[index].work *= 0.65;
    }
    SearchPlan *merged = &plans[MAX_SEARCHES - 1];
    MergingOptions options = {.states = merged->most_states / 2 + 1};
    SCOPED(Machine) *dpfa = learn_alergia(context, contest->kept_words, &options);
    if (dpfa == NULL)
        return false;
    merged->start = as_automaton(dpfa);
    merged->first_states = merged->start->state_count;
    merged->work /= 4;
    return run_round(context, contest, plans, MAX_SEARCHES);
}

static const Candidate *best_of_shape(const Contest *contest, bool tied) {
    const Candidate *best = NULL;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        const Candidate *candidate = &contest->candidates.items[index];
        if (candidate->latent && candidate->latent->tied == tied &&
            (!best || candidate->held_loglik > best->held_loglik))
            best = candidate;
    }
    return best;
}

// A PFA whose moves are diffuse has found no structure of its own, and then it is enough that an HMM is
// close.
static bool hmm_leads(const Contest *contest) {
    const Candidate *pfa = best_of_shape(contest, false);
    const Candidate *hmm = best_of_shape(contest, true);
    if (latent_is_diffuse(pfa->latent))
        return hmm->held_loglik > 1.001 * pfa->held_loglik;
    return !fits_as_well(&contest->held.distinct, pfa->held_logs, hmm->held_logs, 1);
}

// When two searches from unlike starts end at the same size and evidence, a third is unlikely to do better.
static bool pfa_searches_agree(const Contest *contest) {
    const Candidate *first = NULL;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        const Candidate *candidate = &contest->candidates.items[index];
        if (!candidate->latent || candidate->latent->tied || !candidate->is_finalist)
            continue;
        if (first)
            return first->states == candidate->states &&
                   fabs(first->evidence - candidate->evidence) < 10.0 + (double)first->states;
        first = candidate;
    }
    return false;
}

static bool run_pair(Context *context, Contest *contest, bool tied, const double widths[2], double effort) {
    SearchPlan plans[2];
    for (size_t index = 0; index < COUNT_OF(plans); index++) {
        plans[index] = plan_search(contest, tied, widths[index]);
        plans[index].work *= effort;
    }
    return run_round(context, contest, plans, COUNT_OF(plans));
}

// More searches for the shape that leads. HMMs that do not settle differ much from one search to the next. On
// a small sample that is noise, which a mixture of many evens out; on a large one the searches were too
// short.
static bool run_later_rounds(Context *context, Contest *contest) {
    contest->tied_leads = hmm_leads(contest);
    if (!contest->tied_leads)
        return pfa_searches_agree(contest) || run_pair(context, contest, false, (double[]){1.5, 0}, 0.85);
    if (!contest->settled[true] && (double)contest->kept.distinct.steps > 2 * USUAL_STEPS)
        return run_pair(context, contest, true, (double[]){1.33, 1.15}, 1.6);
    for (int rounds = contest->settled[true] ? 1 : 3; rounds > 0; rounds--)
        if (!run_pair(context, contest, true, (double[]){1, 0.85}, 0.9))
            return false;
    return true;
}

bool contest_run(Context *context, Contest *contest, const Sample *words, double effort, uint64_t seed) {
    *contest = (Contest){.words = words, .random = random_stream(seed, 0)};
    if (!corpus_make(context, &contest->whole, words, false, &contest->random) ||
        !divide(context, contest, effort))
        return false;
    double size = (double)contest->whole.distinct.steps / USUAL_STEPS;
    contest->work = effort * USUAL_WORK * fmax(2e-3, size < 1 ? pow(size, 0.8) : fmin(1.3, pow(size, 0.25)));
    if (!enter_ngrams(context, contest, SMOOTHING_KNESER_NEY) ||
        !enter_ngrams(context, contest, SMOOTHING_WITTEN_BELL))
        return false;
    return run_first_round(context, contest) && run_later_rounds(context, contest);
}
