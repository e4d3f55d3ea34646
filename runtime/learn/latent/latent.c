#include "runtime/learn/latent/latent.h"

#include <math.h>
#include <string.h>

#include "runtime/base/text.h"
#include "runtime/base/vector.h"

// Counts below this change no evidence worth a call of lgamma.
static const double NEGLIGIBLE_COUNT = 1e-4;

void latent_free(Latent *latent) {
    if (latent == NULL)
        return;
    void *parts[] = {latent->emit_counts,  latent->move_counts, latent->emit_base, latent->move_base,
                     latent->state_totals, latent->row_totals,  latent->row_scales};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        release(parts[part]);
    release_aligned(latent->emit_weights);
    release_aligned(latent->move_weights);
    release_aligned(latent->state_scales);
    release(latent);
}

static size_t base_size(const Latent *latent) {
    return (size_t)(latent_rows_per_state(latent) + 1) * latent->width;
}

static bool allocate_parts(Context *context, Latent *latent) {
    latent->emit_counts = ALLOCATE(context, latent_emit_size(latent), double);
    latent->move_counts = ALLOCATE(context, latent_move_size(latent), double);
    latent->emit_base = ALLOCATE(context, latent->symbols + 1, float);
    latent->move_base = ALLOCATE(context, base_size(latent), float);
    latent->emit_weights = ALLOCATE_ALIGNED(context, latent_emit_size(latent), float);
    latent->move_weights = ALLOCATE_ALIGNED(context, latent_move_size(latent), float);
    latent->state_totals = ALLOCATE(context, latent->width, double);
    latent->row_totals = ALLOCATE(context, latent->rows, double);
    latent->state_scales = ALLOCATE_ALIGNED(context, latent->width, float);
    latent->row_scales = ALLOCATE(context, latent->rows, float);
    return !context_failed(context);
}

Latent *latent_create(Context *context, uint32_t states, uint32_t symbols, bool tied) {
    SCOPED(Latent) *latent = keep_going(context) ? ALLOCATE(context, 1, Latent) : NULL;
    if (latent == NULL)
        return NULL;
    *latent = (Latent){.states = states, .symbols = symbols, .tied = tied, .strengths = {2, 0.5, 0.5}};
    latent->width = (uint32_t)padded_to(states, FLOAT_LANES);
    latent->rows = FIRST_STATE_ROW + latent_rows_per_state(latent) * states;
    if (!allocate_parts(context, latent))
        return NULL;
    for (uint32_t symbol = 0; symbol <= symbols; symbol++)
        latent->emit_base[symbol] = 1.0F / (float)(symbols + 1);
    for (size_t index = 0; index < base_size(latent); index++)
        latent->move_base[index] = index % latent->width < states ? 1.0F / (float)states : 0;
    return TAKE(latent);
}

static void copy_counts(double *copy, const double *counts, size_t size) {
    FOR_EACH_STRETCH(begin, end, size)
        memcpy(copy + begin, counts + begin, (end - begin) * sizeof *copy);
}

Latent *latent_copy(Context *context, const Latent *latent) {
    Latent *copy = latent_create(context, latent->states, latent->symbols, latent->tied);
    if (copy == NULL)
        return NULL;
    copy->strengths = latent->strengths;
    copy_counts(copy->emit_counts, latent->emit_counts, latent_emit_size(latent));
    copy_counts(copy->move_counts, latent->move_counts, latent_move_size(latent));
    memcpy(copy->emit_base, latent->emit_base, (latent->symbols + 1) * sizeof(float));
    memcpy(copy->move_base, latent->move_base, base_size(latent) * sizeof(float));
    return copy;
}

// Sets a row to random counts that add up to `total`. A higher power leaves fewer of them large.
static void randomize_row(double *counts, size_t stride, size_t length, double total, double power,
                          Random *random) {
    double sum = 0;
    for (size_t index = 0; index < length; index++) {
        counts[index * stride] = pow(random_exponential(random), power);
        sum += counts[index * stride];
    }
    for (size_t index = 0; index < length; index++)
        counts[index * stride] *= total / sum;
}

// The states of a large HMM start with few symbols each. They then differ from the first step on, and few
// of them are active at a time.
void latent_randomize(Latent *latent, double events, Random *random) {
    double power = latent->tied ? fmax(1, fmin(4, latent->states / 32.0)) : 1;
    for (uint32_t state = 0; state < latent->states && !is_abandoned(); state++)
        randomize_row(latent->emit_counts + state, latent->width, latent->symbols + 1,
                      events / latent->states, power, random);
    for (uint32_t row = 0; row < latent->rows && !is_abandoned(); row++)
        randomize_row(latent->move_counts + (size_t)row * latent->width, 1, latent->states,
                      events / latent->rows, row < FIRST_STATE_ROW ? 1 : 2, random);
}

void latent_loosen(Latent *latent, double share) {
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

static void blend_counts(double *means, const double *counts, size_t size, double share) {
    FOR_EACH_STRETCH(begin, end, size)
        for (size_t index = begin; index < end; index++)
            means[index] += share * (counts[index] - means[index]);
}

void latent_blend(Latent *mean, const Latent *latent, double share) {
    blend_counts(mean->emit_counts, latent->emit_counts, latent_emit_size(mean), share);
    blend_counts(mean->move_counts, latent->move_counts, latent_move_size(mean), share);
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
    int sign = 0;
    return count < NEGLIGIBLE_COUNT ? 0 : lgamma_r(prior + count, &sign) - lgamma_r(prior, &sign);
}

static double row_marginal(const double *counts, size_t stride, const float *base, size_t length,
                           double strength) {
    double sum = 0;
    double total = 0;
    for (size_t index = 0; index < length; index++) {
        total += counts[index * stride];
        sum += log_rising(strength * base[index], counts[index * stride]);
    }
    return sum - log_rising(strength, total);
}

double latent_log_marginal(const Latent *latent) {
    double sum = 0;
    for (uint32_t state = 0; state < latent->states && !is_abandoned(); state++)
        sum += row_marginal(latent->emit_counts + state, latent->width, latent->emit_base,
                            latent->symbols + 1, latent->strengths.emit);
    for (uint32_t row = 0; row < latent->rows && !is_abandoned(); row++)
        sum += row_marginal(latent->move_counts + (size_t)row * latent->width, 1,
                            latent_row_base(latent, row), latent->states, latent_row_strength(latent, row));
    return sum;
}

// In the Chinese restaurant process, about how many of `count` customers open a table. A count below 1 is
// read as the chance of one customer.
static double expected_tables(double prior, double count) {
    if (count <= 1)
        return count;
    return 1 + prior * log((prior + count - 0.5) / (prior + 0.5));
}

// Rows that share a strength, and what their counts say about it.
typedef struct {
    double tables;
    FloatVector totals;
} Restaurants;

// Adds a row, and its tables to `by_entry`.
static bool seat_row(Context *context, Restaurants *restaurants, const double *counts, size_t stride,
                     const float *base, size_t length, double strength, double *by_entry) {
    double total = 0;
    for (size_t index = 0; index < length; index++) {
        double tables = expected_tables(strength * base[index], counts[index * stride]);
        total += counts[index * stride];
        restaurants->tables += tables;
        by_entry[index] += tables;
    }
    return keep_going(context) &&
           (total < NEGLIGIBLE_COUNT || vector_push(context, &restaurants->totals, total));
}

// The strength at which the rows would open as many tables beyond their first as they did, with half a table
// added so that it is never 0. Frees the totals.
static double fit_strength(Restaurants *restaurants, double strength) {
    SCOPED_MEMORY double *totals = TAKE(restaurants->totals.items);
    for (int round = 0; round < 4 && !is_abandoned(); round++) {
        double first = 0;
        double later = 0;
        for (size_t row = 0; row < restaurants->totals.count; row++) {
            first += fmin(totals[row], 1);
            later += expected_tables(strength, totals[row]) - fmin(totals[row], 1);
        }
        strength *= (fmax(restaurants->tables - first, 0) + 0.5) / (later + 0.5 * strength);
    }
    return fmax(1e-4, fmin(strength, 1e4));
}

// The base is the tables, evened out by `flat` more at each entry.
static void fit_base(float *base, const double *tables, size_t length, double flat) {
    double total = 0;
    for (size_t index = 0; index < length; index++)
        total += tables[index] + flat;
    for (size_t index = 0; index < length; index++)
        base[index] = (float)((tables[index] + flat) / total);
}

static bool fit_emission_prior(Context *context, Latent *latent) {
    SCOPED_MEMORY double *tables = ALLOCATE(context, latent->symbols + 1, double);
    Restaurants states = {0};
    bool ok = tables != NULL;
    for (uint32_t state = 0; ok && state < latent->states; state++)
        ok = seat_row(context, &states, latent->emit_counts + state, latent->width, latent->emit_base,
                      latent->symbols + 1, latent->strengths.emit, tables);
    latent->strengths.emit = fit_strength(&states, latent->strengths.emit);
    if (ok)
        fit_base(latent->emit_base, tables, latent->symbols + 1, 1);
    return ok;
}

static bool fit_move_prior(Context *context, Latent *latent) {
    SCOPED_MEMORY double *tables = ALLOCATE(context, base_size(latent), double);
    Restaurants starts = {0};
    Restaurants moves = {0};
    bool ok = tables != NULL;
    for (uint32_t row = 0; ok && row < latent->rows; row++) {
        const float *base = latent_row_base(latent, row);
        ok = seat_row(context, row < FIRST_STATE_ROW ? &starts : &moves,
                      latent->move_counts + (size_t)row * latent->width, 1, base, latent->states,
                      latent_row_strength(latent, row), tables + (base - latent->move_base));
    }
    latent->strengths.start = fit_strength(&starts, latent->strengths.start);
    latent->strengths.move = fit_strength(&moves, latent->strengths.move);
    for (size_t index = 0; ok && index < latent_rows_per_state(latent); index++)
        fit_base(latent->move_base + index * latent->width, tables + index * latent->width, latent->states,
                 1);
    return ok;
}

bool latent_fit_prior(Context *context, Latent *latent) {
    return fit_emission_prior(context, latent) && fit_move_prior(context, latent);
}

Latent *latent_create_like(Context *context, const Latent *like, uint32_t states) {
    Latent *latent = latent_create(context, states, like->symbols, like->tied);
    if (latent == NULL)
        return NULL;
    latent->strengths = like->strengths;
    memcpy(latent->emit_base, like->emit_base, (like->symbols + 1) * sizeof(float));
    return latent;
}
