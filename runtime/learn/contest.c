#include "runtime/learn/contest.h"

#include "runtime/base/parallel.h"
#include "runtime/infer/score.h"
#include "runtime/learn/stacking.h"
#include "runtime/model/ngram.h"
#include "runtime/model/sample_builder.h"

enum { SEARCHES_AT_ONCE = 2, MOST_ORDER = 32, MOST_MIXED_ARCS = 1500000, MOST_SEARCH_CELLS = 2000000 };

// Searching reads at most this many symbols of a sample, and holds out at most this many.
static const double MOST_KEPT_STEPS = 2.5e6;
static const double MOST_HELD_STEPS = 1.5e5;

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
    Symbol symbols[LONGEST_PIECE];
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
    size_t held = (size_t)ceil(count * fmin(count < 3000 ? 0.2 : 0.1, MOST_HELD_STEPS / steps));
    size_t first = held < copies->count ? held : 0;
    size_t end = (size_t)fmin(count, (double)first + ceil(count * MOST_KEPT_STEPS * effort / steps));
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
    candidate.is_mixable = growth * (double)candidate.states * machine_symbol_count(model) <= MOST_MIXED_ARCS;
    candidate.held_loglik = held_loglik(&contest->held.distinct, logs);
    candidate.held_logs = logs;
    return vector_push(context, &contest->candidates, candidate) && TAKE(logs);
}

// Raises the order until two in a row have not helped.
static bool enter_ngrams(Context *context, Contest *contest, NgramSmoothing smoothing) {
    double best = -INFINITY;
    for (size_t order = 1, idle = 0; order <= MOST_ORDER && idle < 2; order++) {
        if (!enter_ngram(context, contest,
                         (NgramOptions){.order = order, .smoothing = smoothing, .floats = true}))
            return false;
        double loglik = contest->candidates.items[contest->candidates.count - 1].held_loglik;
        idle = loglik > best ? 0 : idle + 1;
        best = fmax(best, loglik);
    }
    return true;
}

// The number of states is bounded by what the sample could support, and by the size of the tables.
static SearchPlan plan_search(Contest *contest, bool tied, double width) {
    double symbols = fmax(1, names_count(contest->whole.alphabet));
    double cells = fmin(MOST_SEARCH_CELLS, contest->work / 1000);
    double steps = (double)contest->kept.distinct.steps;
    double most =
        fmin(fmin(256, steps + 1), tied ? fmin(cells / symbols, 2 * sqrt(cells)) : sqrt(cells / symbols));
    most = fmax(most, fmin(8, MOST_SEARCH_CELLS / symbols / (tied ? 1 : 8)));
    double first = width * fmin(tied ? 160 : 32, sqrt(steps) / (tied ? 4 : 10) + 2);
    return (SearchPlan){tied, (uint32_t)fmax(1, fmin(first, most)), (uint32_t)fmax(1, most), contest->work,
                        random_stream(random_bits(&contest->random), 0)};
}

typedef struct {
    const Contest *contest;
    SearchPlan plans[SEARCHES_AT_ONCE];
    Finds finds[SEARCHES_AT_ONCE];
} Round;

static void round_clear(Round *round) {
    for (size_t index = 0; index < SEARCHES_AT_ONCE; index++)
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
                               .held_loglik = find->held_loglik};
        candidate.latent = TAKE(find->latent);
        candidate.held_logs = TAKE(find->held_logs);
        contest->candidates.items[contest->candidates.count++] = candidate;
    }
    contest->settled |= finds->settled;
    return true;
}

static bool run_round(Context *context, Contest *contest, SearchPlan first, SearchPlan second) {
    SCOPED(Round) round = {contest, {first, second}};
    return parallel_for(context, SEARCHES_AT_ONCE, run_search, &round) &&
           enter_finds(context, contest, &round.finds[0]) && enter_finds(context, contest, &round.finds[1]);
}

static bool hmm_leads(const Contest *contest) {
    const Candidate *best = NULL;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        const Candidate *candidate = &contest->candidates.items[index];
        if (candidate->latent && (!best || candidate->held_loglik > best->held_loglik))
            best = candidate;
    }
    return best && best->latent->tied;
}

bool contest_run(Context *context, Contest *contest, const Sample *words, double effort, uint64_t seed) {
    *contest = (Contest){.words = words, .random = random_stream(seed, 0)};
    if (!corpus_make(context, &contest->whole, words, false, &contest->random) ||
        !divide(context, contest, effort))
        return false;
    double size = (double)contest->whole.distinct.steps / 3e5;
    contest->work = effort * 12e9 * fmax(2e-3, size < 1 ? pow(size, 0.8) : fmin(1.3, pow(size, 0.2)));
    if (!enter_ngrams(context, contest, SMOOTHING_KNESER_NEY) ||
        !enter_ngrams(context, contest, SMOOTHING_WITTEN_BELL))
        return false;
    SearchPlan first = plan_search(contest, false, 1);
    if (!run_round(context, contest, first, plan_search(contest, true, 1)))
        return false;
    bool tied = hmm_leads(contest);
    first = plan_search(contest, tied, tied ? 1 : 2);
    return run_round(context, contest, first, plan_search(contest, tied, tied ? 0.75 : 0.5));
}
