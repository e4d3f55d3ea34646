#include "runtime/learn/latent/fit.h"

#include <string.h>

#include "runtime/base/parallel.h"

// Floats add up this many steps without losing the small terms.
enum { STEPS_PER_FLUSH = 65536 };

enum { STARTS_AT_ONCE = 4 }; // Bounds the memory, and changes no result.

// The constants below are empirical, as are those of search.c. The beam's thresholds, to learn and to score:
static const float ROUGH_THRESHOLD = 0.012F, FINE_THRESHOLD = 1e-5F;

// Stepwise EM. A batch is long enough to repay a pass over the tables, unless an epoch then has too few.
enum { PFA_BATCH_STEPS = 6000, HMM_BATCH_STEPS = 8000, MIN_BATCH_STEPS = 100, TABLE_WORK_FOR_A_STEP = 10 };
enum { MIN_BATCHES_IN_EPOCH = 8, BATCH_GROWTH = 3 };
static const double STEP_SIZE = 0.8, AVERAGED_FROM = 0.6;

// Its prior grows with the sample. A batch has few starts, whose row would soon lose its rarer states.
static const double EMISSION_STRENGTH = 2, MIN_STRENGTH = 0.1, STRENGTH_FOR_AN_EVENT = 1e-6;
static const double WORDS_FOR_START_STRENGTH = 500;

static const double MAX_MOMENTUM = 0.9, SPARSIFYING_MOMENTUM = 0.7;

// A random start is fitted within all these limits, smoothed a little, and scored on a part of the sample.
static const double START_EPOCHS = 100, EXTRA_START_STEPS = 1e4, MAX_START_STEPS_FOR_A_STATE = 1e5;
static const double MAX_START_STEPS = 1.5e6, MAX_START_WORK = 1e9, START_SMOOTHING = 0.01, SCORED_STEPS = 2e5;

DEFINE_CLEANUP(ExpectedCounts, expected) {
    release_aligned(expected->emit);
    release_aligned(expected->move);
}

static bool expected_start(Context *context, ExpectedCounts *expected, const Latent *latent) {
    expected->emit = ALLOCATE_ALIGNED(context, latent_emit_size(latent), float);
    expected->move = ALLOCATE_ALIGNED(context, latent_move_size(latent), float);
    return expected->emit && expected->move;
}

// counts = keep·counts + gain·(the expected counts), which are emptied. Adding a trace keeps decaying counts
// from becoming subnormal, which is slow.
VECTORISED static void flush(Latent *latent, ExpectedCounts *expected, double keep, double gain) {
    FOR_EACH_STRETCH(begin, end, latent_emit_size(latent)) {
        for (size_t index = begin; index < end; index++)
            latent->emit_counts[index] =
                keep * latent->emit_counts[index] + gain * expected->emit[index] + 1e-30;
        memset(expected->emit + begin, 0, (end - begin) * sizeof(float));
    }
    FOR_EACH_STRETCH(begin, end, latent_move_size(latent)) {
#pragma omp simd
        for (size_t index = begin; index < end; index++)
            latent->move_counts[index] = keep * latent->move_counts[index] +
                                         gain * (expected->move[index] * latent->move_weights[index]) + 1e-30;
        memset(expected->move + begin, 0, (end - begin) * sizeof(float));
    }
}

// Of one pass over the tables, in the beam's units.
static double table_work(const Latent *latent) {
    return 1.5 * (double)(latent_move_size(latent) + 2 * latent_emit_size(latent));
}

// The sum of each count times the logarithm of its probability.
static double complete_loglik(const Latent *latent) {
    double sum = 0;
    for (size_t index = 0; index < latent_emit_size(latent); index++)
        if (latent->emit_counts[index] > NEGLIGIBLE_COUNT)
            sum += latent->emit_counts[index] *
                   log((double)latent->emit_weights[index] * latent->state_scales[index % latent->width]);
    for (size_t index = 0; index < latent_move_size(latent); index++)
        if (latent->move_counts[index] > NEGLIGIBLE_COUNT)
            sum += latent->move_counts[index] *
                   log((double)latent->move_weights[index] * latent->row_scales[index / latent->width]);
    return sum;
}

// Replaces the counts by those expected under the weights, which stay as they are.
static bool latent_expect(Context *context, Latent *latent, Beam *beam, const Pieces *pieces,
                          LatentScore *fit) {
    SCOPED(ExpectedCounts) expected = {0};
    if (!expected_start(context, &expected, latent))
        return false;
    *fit = (LatentScore){.pass_work = -beam->work};
    double keep = 0;
    size_t steps = 0;
    for (size_t index = 0; index < pieces->count; index++) {
        const Piece *piece = &pieces->items[index];
        fit->loglik += piece->weight * beam_forward(beam, latent, piece);
        beam_backward(beam, latent, piece, &expected);
        steps += piece->length + 1;
        if (steps >= STEPS_PER_FLUSH || index + 1 == pieces->count) {
            flush(latent, &expected, keep, 1);
            beam->work += table_work(latent);
            keep = 1;
            steps = 0;
        }
        if (!keep_going(context))
            return false;
    }
    fit->evidence = fit->loglik + OCCAM_SHARE * (latent_log_marginal(latent) - complete_loglik(latent));
    beam->work += 6 * table_work(latent);
    fit->pass_work += beam->work;
    return true;
}

// Adds a batch to the expected counts, and gives its weight.
static double expect_batch(Context *context, const Latent *latent, Beam *beam, const Pieces *copies,
                           double steps, size_t *next, ExpectedCounts *expected) {
    double weight = 0;
    for (size_t taken = 0; (double)taken < steps && keep_going(context);
         *next = (*next + 1) % copies->count) {
        const Piece *piece = &copies->items[*next];
        beam_forward(beam, latent, piece);
        beam_backward(beam, latent, piece, expected);
        taken += piece->length + 1;
        weight += piece->weight;
    }
    return weight;
}

// Small batches each replace most of the counts, and their noise carries the model off plateaus and out of
// shallow optima. The batches grow as it goes, and the result is the mean over the last part, which has
// next to none of that noise.
bool latent_fit_online(Context *context, Latent *latent, Beam *beam, const Pieces *copies, Budget budget) {
    SCOPED(ExpectedCounts) expected = {0};
    SCOPED(Latent) *mean = latent_copy(context, latent);
    if (!mean || !expected_start(context, &expected, latent))
        return false;
    double part = (double)copies->steps / MIN_BATCHES_IN_EPOCH;
    double wanted =
        fmax(latent->tied ? HMM_BATCH_STEPS : PFA_BATCH_STEPS, table_work(latent) / TABLE_WORK_FOR_A_STEP);
    double smallest = fmin(wanted, fmax(part, MIN_BATCH_STEPS));
    double largest = fmax(smallest, fmin(smallest * BATCH_GROWTH, part));
    Strengths strengths = latent->strengths;
    float threshold = beam->threshold;
    latent->strengths =
        (Strengths){EMISSION_STRENGTH, fmax(MIN_STRENGTH, copies->events * STRENGTH_FOR_AN_EVENT),
                    fmax(MIN_STRENGTH, copies->weight / WORDS_FOR_START_STRENGTH)};
    beam->threshold = ROUGH_THRESHOLD;
    size_t next = random_below(&beam->random, copies->count);
    double first_work = beam->work;
    double steps = 0;
    double averaged = 0;
    for (double done = 0; done < 1 && !context_failed(context);) {
        double size = smallest * pow(largest / smallest, done);

        latent_refresh(latent, 0);
        double weight = expect_batch(context, latent, beam, copies, size, &next, &expected);
        flush(latent, &expected, 1 - STEP_SIZE, STEP_SIZE * copies->weight / weight);
        beam->work += table_work(latent);
        steps += size;
        done = fmax(steps / budget.steps, (beam->work - first_work) / budget.work);
        averaged += done > AVERAGED_FROM ? size : 0;
        if (averaged > 0)
            latent_blend(mean, latent, size / averaged);
    }
    latent_blend(latent, mean, 1);
    latent->strengths = strengths;
    beam->threshold = threshold;
    return !context_failed(context);
}

bool latent_score(Context *context, const Latent *latent, Beam *beam, const Pieces *pieces, double *logs,
                  double *loglik) {
    float threshold = beam->threshold;
    beam->threshold = FINE_THRESHOLD;
    *loglik = 0;
    for (size_t index = 0; index < pieces->count && keep_going(context); index++) {
        double logarithm = beam_forward(beam, latent, &pieces->items[index]);
        *loglik += pieces->items[index].weight * logarithm;
        if (logs)
            logs[index] = logarithm;
    }
    beam->threshold = threshold;
    return !context_failed(context);
}

// Carries each count on in the direction of its last change, and keeps it positive.
static void extrapolate(double *counts, double *previous, size_t size, double momentum) {
    for (size_t index = 0; index < size; index++) {
        double count = counts[index];
        double change = momentum * (count - previous[index]);
        previous[index] = count;
        counts[index] = change >= 0 ? count + change : count * count / (count - change);
    }
}

bool latent_converge(Context *context, Latent *latent, Beam *beam, const Pieces *pieces, Budget budget,
                     double tolerance, LatentScore *fit) {
    SCOPED_MEMORY double *previous = ALLOCATE(context, latent_size(latent), double);
    Random noise = random_stream(random_bits(&beam->random), 0);
    double first_work = beam->work;
    double before = -INFINITY;
    for (int pass = 1, run = 0; previous; pass++) {
        double momentum = run < 2 ? 0 : fmin(MAX_MOMENTUM, run / (run + 2.0));
        extrapolate(latent->emit_counts, previous, latent_size(latent), momentum);
        latent_refresh(latent, VARIATIONAL_DISCOUNT);
        beam->random = noise; // The same beam in each pass lets small gains show.
        if (!latent_expect(context, latent, beam, pieces, fit) || !latent_fit_prior(context, latent))
            return false;
        double gain = fit->evidence - before;
        before = fit->evidence;
        run = gain < 0 ? 1 : run + 1;
        bool is_spent = (pass + 0.5) * (double)pieces->steps > budget.steps ||
                        (beam->work - first_work) * (pass + 0.5) / pass > budget.work;
        if (is_spent || (gain < tolerance && (gain >= 0 || momentum == 0))) {
            latent_refresh(latent, 0);
            return true;
        }
    }
    return false;
}

typedef struct {
    const Corpus *corpus;
    uint32_t states;
    bool tied;
    uint64_t seed;
    size_t first;
    Latent *models[STARTS_AT_ONCE];
    double logliks[STARTS_AT_ONCE];
} Starts;

static bool try_start(Context *context, size_t index, void *data) {
    Starts *starts = data;
    const Corpus *corpus = starts->corpus;
    SCOPED(Beam) beam = {0};
    Latent *latent = starts->models[index] =
        latent_create(context, starts->states, corpus->symbol_count, starts->tied);
    if (!latent ||
        !beam_start(context, &beam, starts->states, random_stream(starts->seed, starts->first + index + 1)))
        return false;
    progress(context, "trying random start %zu", starts->first + index + 1);
    latent_randomize(latent, corpus->copies.events, &beam.random);
    double steps = START_EPOCHS * (double)corpus->copies.steps + EXTRA_START_STEPS;
    Budget budget = {fmin(fmin(MAX_START_STEPS, MAX_START_STEPS_FOR_A_STATE * starts->states), steps),
                     MAX_START_WORK};
    if (!latent_fit_online(context, latent, &beam, &corpus->copies, budget))
        return false;
    latent_smooth(latent, START_SMOOTHING);
    latent_refresh(latent, 0);
    Random same = random_stream(starts->seed, 0);
    Pieces some = pieces_some(&corpus->copies, SCORED_STEPS, &same);
    return latent_score(context, latent, &beam, &some, NULL, &starts->logliks[index]);
}

Latent *latent_best_start(Context *context, const Corpus *corpus, uint32_t states, bool tied, size_t count,
                          uint64_t seed) {
    SCOPED(Latent) *best = NULL;
    double best_loglik = 0;
    for (size_t first = 0; first < count && !context_failed(context); first += STARTS_AT_ONCE) {
        Starts starts = {corpus, states, tied, seed, first};
        size_t batch = count - first < STARTS_AT_ONCE ? count - first : STARTS_AT_ONCE;
        parallel_for(context, batch, try_start, &starts);
        for (size_t index = 0; index < batch; index++) {
            bool is_better = best == NULL || starts.logliks[index] > best_loglik;
            latent_free(is_better ? best : starts.models[index]);
            best = is_better ? starts.models[index] : best;
            best_loglik = is_better ? starts.logliks[index] : best_loglik;
        }
    }
    return context_failed(context) ? NULL : TAKE(best);
}

bool latent_fit_extra(Context *context, Latent *latent, Beam *beam, const Pieces *extra, Budget budget) {
    SCOPED(Latent) *others = latent_copy(context, latent);
    SCOPED(ExpectedCounts) expected = {0};
    if (!others || !expected_start(context, &expected, latent))
        return false;
    double last_work = beam->work + budget.work;
    for (size_t steps = 0; (double)steps < budget.steps && beam->work < last_work && !context_failed(context);
         steps += extra->steps) {
        latent_refresh(latent, 0);
        expect_batch(context, latent, beam, extra, (double)extra->steps, &(size_t){0}, &expected);
        latent_blend(latent, others, 1);
        flush(latent, &expected, 1, 1);
        beam->work += 2 * table_work(latent);
    }
    latent_refresh(latent, 0);
    return !context_failed(context);
}

bool latent_sparsify(Context *context, Latent *latent, Beam *beam, const Pieces *pieces, Budget budget,
                     double discount) {
    SCOPED_MEMORY double *moved =
        duplicate(context, latent->move_counts, latent_move_size(latent), sizeof(double));
    double last_work = beam->work + budget.work;
    for (size_t steps = 0; moved && (double)steps < budget.steps && beam->work < last_work;
         steps += pieces->steps) {
        extrapolate(latent->move_counts, moved, latent_move_size(latent), SPARSIFYING_MOMENTUM);
        for (size_t index = 0; index < latent_move_size(latent); index++)
            latent->move_counts[index] *=
                (latent->move_counts[index] + discount / 4) / (latent->move_counts[index] + discount);
        latent_refresh(latent, VARIATIONAL_DISCOUNT);
        if (!latent_expect(context, latent, beam, pieces, &(LatentScore){0}))
            return false;
    }
    return moved && latent_fit_prior(context, latent);
}
