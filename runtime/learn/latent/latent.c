#include "runtime/learn/latent/latent.h"

#include <math.h>
#include <string.h>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/base/vector.h"

// These are empirical, as are the constants of search.c.
static const Strengths FIRST_STRENGTHS = {2, 0.5, 0.5};
static const double MIN_STRENGTH = 1e-4, MAX_STRENGTH = 1e4;
enum { STRENGTH_ITERATIONS = 4 };
enum { TRANSITION_POWER = 2, MAX_EMISSION_POWER = 4, STATES_FOR_A_POWER = 32 }; // See randomize_row().

void latent_free(Latent *latent) {
    if (latent == NULL)
        return;
    RELEASE_ALL(latent->emit_counts, latent->emit_base, latent->move_base, latent->state_totals,
                latent->row_totals, latent->row_scales);
    release_aligned(latent->emit_weights);
    release_aligned(latent->move_weights);
    release_aligned(latent->state_scales);
    release(latent);
}

static size_t base_size(const Latent *latent) {
    return (size_t)(latent_rows_per_state(latent) + 1) * latent->width;
}

Latent *latent_create(Context *context, uint32_t states, uint32_t symbols, bool tied) {
    SCOPED(Latent) *latent = keep_going(context) ? ALLOCATE(context, 1, Latent) : NULL;
    if (latent == NULL)
        return NULL;
    *latent = (Latent){.states = states, .symbols = symbols, .tied = tied, .strengths = FIRST_STRENGTHS};
    latent->width = (uint32_t)padded_to(states, FLOAT_LANES);
    latent->rows = FIRST_STATE_ROW + latent_rows_per_state(latent) * states;
    latent->emit_counts = ALLOCATE(context, latent_size(latent), double);
    latent->emit_base = ALLOCATE(context, symbols + 1, float);
    latent->move_base = ALLOCATE(context, base_size(latent), float);
    latent->emit_weights = ALLOCATE_ALIGNED(context, latent_emit_size(latent), float);
    latent->move_weights = ALLOCATE_ALIGNED(context, latent_move_size(latent), float);
    latent->state_totals = ALLOCATE(context, latent->width, double);
    latent->row_totals = ALLOCATE(context, latent->rows, double);
    latent->state_scales = ALLOCATE_ALIGNED(context, latent->width, float);
    latent->row_scales = ALLOCATE(context, latent->rows, float);
    if (context_failed(context))
        return NULL;
    latent->move_counts = latent->emit_counts + latent_emit_size(latent);
    for (uint32_t symbol = 0; symbol <= symbols; symbol++)
        latent->emit_base[symbol] = 1.0F / (float)(symbols + 1);
    for (size_t index = 0; index < base_size(latent); index++)
        latent->move_base[index] = index % latent->width < states ? 1.0F / (float)states : 0;
    return TAKE(latent);
}

Latent *latent_copy(Context *context, const Latent *latent) {
    Latent *copy = latent_create_like(context, latent, latent->states);
    if (copy == NULL)
        return NULL;
    FOR_EACH_STRETCH(begin, end, latent_size(latent))
        memcpy(copy->emit_counts + begin, latent->emit_counts + begin, (end - begin) * sizeof(double));
    memcpy(copy->move_base, latent->move_base, base_size(latent) * sizeof(float));
    return copy;
}

// Sets a row to random counts that add up to `total`. A higher power leaves fewer of them large.
static void randomize_row(CountRow row, double total, double power, Random *random) {
    double sum = 0;
    for (size_t index = 0; index < row.length; index++)
        sum += row.counts[index * row.stride] = pow(random_exponential(random), power);
    for (size_t index = 0; index < row.length; index++)
        row.counts[index * row.stride] *= total / sum;
}

// The states of a large HMM start with few symbols each. They then differ from the first step on, and few
// of them are active at a time.
void latent_randomize(Latent *latent, double events, Random *random) {
    double power =
        latent->tied ? fmax(1, fmin(MAX_EMISSION_POWER, (double)latent->states / STATES_FOR_A_POWER)) : 1;
    for (uint32_t state = 0; state < latent->states && !is_abandoned(); state++)
        randomize_row(latent_count_row(latent, latent->rows + state), events / latent->states, power, random);
    for (uint32_t row = 0; row < latent->rows && !is_abandoned(); row++)
        randomize_row(latent_count_row(latent, row), events / latent->rows,
                      row < FIRST_STATE_ROW ? 1 : TRANSITION_POWER, random);
}

void latent_smooth(Latent *latent, double share) {
    for (uint32_t row = 0; row < latent->rows && !is_abandoned(); row++) {
        double *counts = latent->move_counts + (size_t)row * latent->width;
        double total = 0;
        for (uint32_t target = 0; target < latent->states; target++)
            total += counts[target];
        for (uint32_t target = 0; target < latent->states; target++)
            counts[target] += share * (total / latent->states - counts[target]);
    }
    for (uint32_t state = 0; state < latent->states && !is_abandoned(); state++) {
        double visits = latent_visits(latent, state);
        for (size_t symbol = 0; symbol <= latent->symbols; symbol++)
            latent->emit_counts[symbol * latent->width + state] +=
                share / 4 * visits * latent->emit_base[symbol];
    }
}

void latent_blend(Latent *mean, const Latent *latent, double share) {
    double *means = mean->emit_counts;
    FOR_EACH_STRETCH(begin, end, latent_size(mean))
        for (size_t index = begin; index < end; index++)
            means[index] += share * (latent->emit_counts[index] - means[index]);
}

bool check_latent_size(Context *context, size_t states, uint32_t symbols, bool tied) {
    double cells = (double)states * (tied ? (double)states + symbols : (double)states * fmax(symbols, 1));
    if (cells <= MAX_LATENT_CELLS)
        return check_state_count(context, states, "the model");
    fail_limit(context, "%zu states and %u symbol%s make %.3g parameters, and the limit is %d", states,
               symbols, plural(symbols), cells, MAX_LATENT_CELLS);
    return hint(context, "use fewer states");
}

static void refresh_emissions(Latent *latent, double discount) {
    memset(latent->state_totals, 0, latent->width * sizeof(double));
    for (size_t symbol = 0; symbol <= latent->symbols && !is_abandoned(); symbol++) {
        double prior = latent->strengths.emit * latent->emit_base[symbol];
        for (size_t state = 0; state < latent->states; state++) {
            double count = latent->emit_counts[symbol * latent->width + state];
            double weight = prior + count * count / (count + discount + 1e-30);
            latent->emit_weights[symbol * latent->width + state] = (float)weight;
            latent->state_totals[state] += weight;
        }
    }
    for (size_t state = 0; state < latent->states; state++)
        latent->state_scales[state] = (float)(1 / latent->state_totals[state]);
}

VECTORISED static double refresh_row(float *restrict weights, const double *restrict counts,
                                     const float *restrict base, size_t states, float strength,
                                     float discount) {
#pragma omp simd
    for (size_t target = 0; target < states; target++) {
        float count = (float)(counts[target] + 1e-12);
        weights[target] = strength * base[target] + count * (count / (count + discount));
    }
    Floats total = {0};
    for (size_t target = 0; target < states; target += FLOAT_LANES)
        total += FLOATS_AT(weights + target);
    return sum_floats(&total);
}

void latent_refresh(Latent *latent, double discount) {
    refresh_emissions(latent, discount);
    for (uint32_t row = 0; row < latent->rows && !is_abandoned(); row++) {
        size_t offset = (size_t)row * latent->width;
        latent->row_totals[row] = refresh_row(latent->move_weights + offset, latent->move_counts + offset,
                                              latent_row_base(latent, row), latent->states,
                                              (float)latent_row_strength(latent, row), (float)discount);
        latent->row_scales[row] = (float)(1 / latent->row_totals[row]);
    }
}

double latent_visits(const Latent *latent, uint32_t state) {
    double visits = 0;
    for (size_t symbol = 0; symbol <= latent->symbols; symbol++)
        visits += latent->emit_counts[symbol * latent->width + state];
    return visits;
}

double log_rising(double prior, double count) {
    return count < NEGLIGIBLE_COUNT ? 0 : log_gamma(prior + count) - log_gamma(prior);
}

double latent_log_marginal(const Latent *latent) {
    double sum = 0;
    uint32_t count = latent->rows + latent->states;
    for (uint32_t done = 0; done < count && !is_abandoned(); done++) {
        CountRow row = latent_count_row(latent, (latent->rows + done) % count);
        double terms = 0;
        double total = 0;
        for (size_t index = 0; index < row.length; index++) {
            total += row.counts[index * row.stride];
            terms += log_rising(row.strength * row.base[index], row.counts[index * row.stride]);
        }
        sum += terms - log_rising(row.strength, total);
    }
    return sum;
}

// In the Chinese restaurant process, about how many of `count` customers open a table. A count below 1 is
// read as the probability of one customer.
static double expected_tables(double prior, double count) {
    if (count <= 1)
        return count;
    return 1 + prior * log((prior + count - 0.5) / (prior + 0.5));
}

// Fits the strength that the rows from `first` up to `end` share: that at which they would open as many
// tables beyond their first as they did, with half a table added so that it is never 0. `tables` is laid out
// as `bases` is, and gets the tables of each entry.
static bool fit_strength(Context *context, const Latent *latent, uint32_t first, uint32_t end,
                         const float *bases, double *tables, double *strength) {
    SCOPED_MEMORY FloatVector totals = {0};
    double all_tables = 0;
    for (uint32_t number = first; number < end; number++) {
        CountRow row = latent_count_row(latent, number);
        double total = 0;
        for (size_t index = 0; index < row.length; index++) {
            double opened = expected_tables(row.strength * row.base[index], row.counts[index * row.stride]);
            total += row.counts[index * row.stride];
            all_tables += opened;
            tables[row.base - bases + index] += opened;
        }
        if (!keep_going(context) || (total >= NEGLIGIBLE_COUNT && !vector_push(context, &totals, total)))
            return false;
    }
    for (int iteration = 0; iteration < STRENGTH_ITERATIONS && !is_abandoned(); iteration++) {
        double firsts = 0;
        double later = 0;
        for (size_t row = 0; row < totals.count; row++) {
            firsts += fmin(totals.items[row], 1);
            later += expected_tables(*strength, totals.items[row]) - fmin(totals.items[row], 1);
        }
        *strength *= (fmax(all_tables - firsts, 0) + 0.5) / (later + 0.5 * *strength);
    }
    *strength = fmax(MIN_STRENGTH, fmin(*strength, MAX_STRENGTH));
    return true;
}

// The base is the tables, with one more at each entry.
static void fit_base(float *base, const double *tables, size_t length) {
    double total = 0;
    for (size_t index = 0; index < length; index++)
        total += tables[index] + 1;
    for (size_t index = 0; index < length; index++)
        base[index] = (float)((tables[index] + 1) / total);
}

bool latent_fit_prior(Context *context, Latent *latent) {
    SCOPED_MEMORY double *emitted = ALLOCATE(context, latent->symbols + 1, double);
    SCOPED_MEMORY double *moved = ALLOCATE(context, base_size(latent), double);
    Strengths *strengths = &latent->strengths;
    uint32_t rows = latent->rows;
    if (!emitted || !moved ||
        !fit_strength(context, latent, rows, rows + latent->states, latent->emit_base, emitted,
                      &strengths->emit) ||
        !fit_strength(context, latent, 0, FIRST_STATE_ROW, latent->move_base, moved, &strengths->start) ||
        !fit_strength(context, latent, FIRST_STATE_ROW, rows, latent->move_base, moved, &strengths->move))
        return false;
    fit_base(latent->emit_base, emitted, latent->symbols + 1);
    for (size_t index = 0; index < latent_rows_per_state(latent); index++)
        fit_base(latent->move_base + index * latent->width, moved + index * latent->width, latent->states);
    return true;
}

Latent *latent_create_like(Context *context, const Latent *like, uint32_t states) {
    Latent *latent = latent_create(context, states, like->symbols, like->tied);
    if (latent == NULL)
        return NULL;
    latent->strengths = like->strengths;
    memcpy(latent->emit_base, like->emit_base, (like->symbols + 1) * sizeof(float));
    return latent;
}
