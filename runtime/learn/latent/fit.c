#include "runtime/learn/latent/fit.h"

#include <string.h>

#include "runtime/base/parallel.h"

// Floats add up this many steps without losing the small terms.
enum { STEPS_PER_FLUSH = 65536 };

enum { STARTS_AT_ONCE = 4 };

static const double DISCOUNT = 0.5;
static const float ROUGH_THRESHOLD = 0.012F;
static const float FINE_THRESHOLD = 1e-5F;

static void tally_clear(ExpectedCounts *tally) {
    release_aligned(tally->emit);
    release_aligned(tally->move);
}

DEFINE_SCOPED_VALUE(ExpectedCounts, tally_clear)

static bool tally_start(Context *context, ExpectedCounts *tally, const Latent *latent) {
    tally->emit = ALLOCATE_ALIGNED(context, latent_emit_size(latent), float);
    tally->move = ALLOCATE_ALIGNED(context, latent_move_size(latent), float);
    return tally->emit && tally->move;
}

// counts = keep·counts + gain·tally, and the tally is emptied. Adding a trace keeps decaying counts from
// becoming subnormal, which is slow.
VECTORISED static void flush(Latent *latent, ExpectedCounts *tally, double keep, double gain) {
    FOR_EACH_STRETCH(begin, end, latent_emit_size(latent)) {
        for (size_t index = begin; index < end; index++)
            latent->emit_counts[index] =
                keep * latent->emit_counts[index] + gain * tally->emit[index] + 1e-30;
        memset(tally->emit + begin, 0, (end - begin) * sizeof(float));
    }
    FOR_EACH_STRETCH(begin, end, latent_move_size(latent)) {
#pragma omp simd
        for (size_t index = begin; index < end; index++)
            latent->move_counts[index] = keep * latent->move_counts[index] +
                                         gain * (tally->move[index] * latent->move_weights[index]) + 1e-30;
        memset(tally->move + begin, 0, (end - begin) * sizeof(float));
    }
}

static double table_work(const Latent *latent) {
    return 1.5 * (double)(latent_move_size(latent) + 2 * latent_emit_size(latent));
}

// The sum of each count times the logarithm of its probability.
static double complete_loglik(const Latent *latent) {
    double sum = 0;
    for (size_t index = 0; index < latent_emit_size(latent); index++)
        if (latent->emit_counts[index] > 1e-4)
            sum += latent->emit_counts[index] *
                   log((double)latent->emit_weights[index] * latent->state_scales[index % latent->width]);
    for (size_t index = 0; index < latent_move_size(latent); index++)
        if (latent->move_counts[index] > 1e-4)
            sum += latent->move_counts[index] *
                   log((double)latent->move_weights[index] * latent->row_scales[index / latent->width]);
    return sum;
}

// Replaces the counts by those expected under the weights, which stay as they are.
static bool latent_expect(Context *context, Latent *latent, Beam *beam, const Pieces *pieces,
                          LatentScore *fit) {
    SCOPED(ExpectedCounts) tally = {0};
    if (!tally_start(context, &tally, latent))
        return false;
    *fit = (LatentScore){.pass_work = -beam->work};
    double keep = 0;
    size_t steps = 0;
    for (size_t index = 0; index < pieces->count; index++) {
        const Piece *piece = &pieces->items[index];
        fit->loglik += piece->weight * beam_forward(beam, latent, piece);
        beam_backward(beam, latent, piece, &tally);
        steps += piece->length + 1;
        if (steps >= STEPS_PER_FLUSH || index + 1 == pieces->count) {
            flush(latent, &tally, keep, 1);
            beam->work += table_work(latent);
            keep = 1;
            steps = 0;
        }
        if (!keep_going(context))
            return false;
    }
    fit->evidence = fit->loglik + OCCAM * (latent_log_marginal(latent) - complete_loglik(latent));
    beam->work += 6 * table_work(latent);
    fit->pass_work += beam->work;
    return true;
}

// Adds a batch to the tally, and gives its weight.
static double tally_batch(Context *context, const Latent *latent, Beam *beam, const Pieces *copies,
                          double steps, size_t *next, ExpectedCounts *tally) {
    double weight = 0;
    for (size_t taken = 0; (double)taken < steps && keep_going(context);
         *next = (*next + 1) % copies->count) {
        const Piece *piece = &copies->items[*next];
        beam_forward(beam, latent, piece);
        beam_backward(beam, latent, piece, tally);
        taken += piece->length + 1;
        weight += piece->weight;
    }
    return weight;
}

// Small batches each replace most of the counts, and their noise carries the model off plateaus and out of
// shallow optima. The batches grow as it goes, and the result is the mean over the last part, which has
// next to none of that noise.
static bool run_online(Context *context, Latent *latent, Beam *beam, const Pieces *copies,
                       Allowance allowance) {
    SCOPED(ExpectedCounts) tally = {0};
    SCOPED(Latent) *mean = latent_copy(context, latent);
    if (!mean || !tally_start(context, &tally, latent))
        return false;
    double smallest =
        fmin(fmax(latent->tied ? 8000 : 6000, table_work(latent) / 10), fmax((double)copies->steps / 8, 100));
    double largest = fmax(smallest, fmin(smallest * 3, (double)copies->steps / 8));
    size_t next = random_below(&beam->random, copies->count);
    double first_work = beam->work;
    double steps = 0;
    double averaged = 0;
    for (double done = 0; done < 1 && !context_failed(context);) {
        double size = smallest * pow(largest / smallest, done);
        double rate = 0.8;
        latent_refresh(latent, 0);
        double weight = tally_batch(context, latent, beam, copies, size, &next, &tally);
        flush(latent, &tally, 1 - rate, rate * copies->weight / weight);
        beam->work += table_work(latent);
        steps += size;
        done = fmax(steps / allowance.steps, (beam->work - first_work) / allowance.work);
        averaged += done > 0.6 ? size : 0;
        if (averaged > 0)
            latent_blend(mean, latent, size / averaged);
    }
    latent_blend(latent, mean, 1);
    return !context_failed(context);
}

bool latent_fit_online(Context *context, Latent *latent, Beam *beam, const Pieces *copies,
                       Allowance allowance) {
    Strengths strengths = latent->strengths;
    float threshold = beam->threshold;
    // A batch has few starts, whose row would soon lose its rarer states to chance without a strong prior.
    latent->strengths = (Strengths){2, fmax(0.1, copies->events * 1e-6), fmax(0.1, copies->weight / 500)};
    beam->threshold = ROUGH_THRESHOLD;
    bool ok = run_online(context, latent, beam, copies, allowance);
    latent->strengths = strengths;
    beam->threshold = threshold;
    return ok;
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

bool latent_converge(Context *context, Latent *latent, Beam *beam, const Pieces *pieces, Allowance allowance,
                     double tolerance, LatentScore *fit) {
    SCOPED_MEMORY double *emitted = ALLOCATE(context, latent_emit_size(latent), double);
    SCOPED_MEMORY double *moved = ALLOCATE(context, latent_move_size(latent), double);
    Random noise = random_stream(random_bits(&beam->random), 0);
    double first_work = beam->work;
    double before = -INFINITY;
    for (int pass = 1, run = 0; emitted && moved; pass++) {
        double momentum = run < 2 ? 0 : fmin(0.9, run / (run + 2.0));
        extrapolate(latent->emit_counts, emitted, latent_emit_size(latent), momentum);
        extrapolate(latent->move_counts, moved, latent_move_size(latent), momentum);
        latent_refresh(latent, DISCOUNT);
        beam->random = noise; // The same beam in each pass lets small gains show.
        if (!latent_expect(context, latent, beam, pieces, fit) || !latent_fit_prior(context, latent))
            return false;
        double gain = fit->evidence - before;
        before = fit->evidence;
        run = gain < 0 ? 1 : run + 1;
        bool is_spent = (pass + 0.5) * (double)pieces->steps > allowance.steps ||
                        (beam->work - first_work) * (pass + 0.5) / pass > allowance.work;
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
    Allowance allowance = {
        fmin(fmin(1.5e6, 1e5 * starts->states), 100.0 * (double)corpus->copies.steps + 1e4), 1e9};
    if (!latent_fit_online(context, latent, &beam, &corpus->copies, allowance))
        return false;
    latent_loosen(latent, 0.01);
    latent_refresh(latent, 0);
    Random same = random_stream(starts->seed, 0);
    Pieces some = pieces_some(&corpus->copies, 2e5, &same);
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

bool latent_fit_extra(Context *context, Latent *latent, Beam *beam, const Pieces *extra,
                      Allowance allowance) {
    SCOPED(Latent) *others = latent_copy(context, latent);
    SCOPED(ExpectedCounts) tally = {0};
    if (!others || !tally_start(context, &tally, latent))
        return false;
    double last_work = beam->work + allowance.work;
    for (size_t steps = 0;
         (double)steps < allowance.steps && beam->work < last_work && !context_failed(context);
         steps += extra->steps) {
        latent_refresh(latent, 0);
        tally_batch(context, latent, beam, extra, (double)extra->steps, &(size_t){0}, &tally);
        latent_blend(latent, others, 1);
        flush(latent, &tally, 1, 1);
        beam->work += 2 * table_work(latent);
    }
    latent_refresh(latent, 0);
    return !context_failed(context);
}

bool latent_starve(Context *context, Latent *latent, Beam *beam, const Pieces *pieces, Allowance allowance,
                   double discount) {
    SCOPED_MEMORY double *moved =
        duplicate(context, latent->move_counts, latent_move_size(latent), sizeof(double));
    double last_work = beam->work + allowance.work;
    for (size_t steps = 0; moved && (double)steps < allowance.steps && beam->work < last_work;
         steps += pieces->steps) {
        extrapolate(latent->move_counts, moved, latent_move_size(latent), 0.7);
        for (size_t index = 0; index < latent_move_size(latent); index++)
            latent->move_counts[index] *=
                (latent->move_counts[index] + discount / 4) / (latent->move_counts[index] + discount);
        latent_refresh(latent, DISCOUNT);
        if (!latent_expect(context, latent, beam, pieces, &(LatentScore){0}))
            return false;
    }
    return moved && latent_fit_prior(context, latent);
}
