#include "runtime/learn/latent/merge.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/vector.h"

static const double MIN_VISITS = 0.3;

typedef struct {
    const Latent *latent;
    float *arrivals; // [position][state]
    float *later, *earlier, *visits, *halving, *ones;
    float *losses; // [state][state]: a pair's loss is the sum of its two entries.
    float *drifts; // Likewise, the part of first order, whose mean over the whole sample is about 0.
    double work;
} Survey;

static void survey_clear(Survey *survey) {
    release(survey->arrivals);
    release(survey->later);
    release(survey->earlier);
    release(survey->visits);
    release(survey->halving);
    release(survey->ones);
    release(survey->losses);
    release(survey->drifts);
}

DEFINE_SCOPED_VALUE(Survey, survey_clear)

static inline float emission(const Latent *latent, Symbol symbol, size_t state) {
    return latent->emit_weights[(size_t)symbol * latent->width + state] * latent->state_scales[state];
}

KERNEL_PART void add_row(const Latent *latent, size_t row, float share, float *sums) {
    add_floats(sums, share * latent->row_scales[row], latent->move_weights + row * latent->width,
               latent->width);
}

VECTORISED static void find_arrivals(Survey *survey, const Piece *piece) {
    const Latent *latent = survey->latent;
    float *arrivals = survey->arrivals;
    memset(arrivals, 0, (size_t)(piece->length + 1) * latent->width * sizeof(float));
    add_row(latent, piece->opens ? ROW_START : ROW_RESUME, 1, arrivals);
    for (uint32_t at = 0; at < piece->length; at++, arrivals += latent->width) {
        const float *weights = latent->emit_weights + (size_t)piece->symbols[at] * latent->width;
        for (size_t state = 0; state < latent->width; state += FLOAT_LANES)
            FLOATS_AT(survey->earlier + state) = FLOATS_AT(arrivals + state) * FLOATS_AT(weights + state) *
                                                 FLOATS_AT(latent->state_scales + state);
        float total = dot_floats(survey->earlier, survey->ones, latent->width);
        for (uint32_t state = 0; state < latent->states; state++)
            if (survey->earlier[state] > 1e-4F * total)
                add_row(latent, latent_row(latent, state, piece->symbols[at]), survey->earlier[state] / total,
                        arrivals + latent->width);
    }
}

// Right to about 1e-4, and much better near 1, where most arguments lie.
static inline float quick_log(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int32_t exponent = (bits - 0x3F3504F3) >> 23; // Takes the mantissa to between √½ and √2.
    bits -= exponent * (1 << 23);
    memcpy(&value, &bits, sizeof bits);
    float ratio = (value - 1) / (value + 1);
    return ratio * (2 + 0.68F * ratio * ratio) + 0.693147F * (float)exponent;
}

// Scales the backward vector so that its product with the arrivals is 1, and adds what each pair loses here.
VECTORISED static void add_losses(Survey *survey, const float *restrict arrivals, float weight) {
    size_t width = survey->latent->width;
    float *restrict futures = survey->later;
    float *restrict halving = survey->halving;
    const float *restrict visits = survey->visits;
    float total = dot_floats(arrivals, futures, width);
#pragma omp simd
    for (size_t state = 0; state < width; state++) {
        futures[state] = futures[state] / total + 1e-12F;
        halving[state] = weight * (1 - 0.5F * (float)(arrivals[state] * (1 + futures[state]) > 1e-2F));
    }
    for (size_t state = 0; state < survey->latent->states; state++) {
        if (halving[state] == weight)
            continue;
        float *restrict losses = survey->losses + state * width;
        float *restrict drifts = survey->drifts + state * width;
#pragma omp simd
        for (size_t other = 0; other < width; other++) {
            float moved = (visits[other] * arrivals[state] - visits[state] * arrivals[other]) /
                          (visits[state] + visits[other]);
            float ratio = 1 + moved * (futures[other] - futures[state]);
            drifts[other] +=
                halving[other] * ((ratio + 1 - fabsf(ratio - 3)) / 2); // ratio - 1, but at most 2.
            losses[other] -= halving[other] * quick_log(fabsf(ratio) + 1e-9F);
        }
        survey->work += 0.6 * (double)width;
    }
}

VECTORISED static void step_back(Survey *survey, Symbol symbol) {
    const Latent *latent = survey->latent;
    for (uint32_t state = 0; state < latent->states; state++) {
        size_t row = latent_row(latent, state, symbol);
        float sum = dot_floats(latent->move_weights + row * latent->width, survey->later, latent->width);
        survey->earlier[state] = sum * latent->row_scales[row] * emission(latent, symbol, state);
    }
    memcpy(survey->later, survey->earlier, latent->width * sizeof(float));
    survey->work += 60 + latent->states * (6 + 0.1 * latent->width);
}

static void survey_piece(Survey *survey, const Piece *piece) {
    const Latent *latent = survey->latent;
    find_arrivals(survey, piece);
    for (size_t state = 0; state < latent->width; state++)
        survey->later[state] = piece->closes ? emission(latent, latent->symbols, state) : 1;
    for (size_t at = piece->length + 1; at-- > 0;) {
        add_losses(survey, survey->arrivals + at * latent->width, (float)piece->weight);
        if (at > 0)
            step_back(survey, piece->symbols[at - 1]);
    }
}

static bool survey_start(Context *context, Survey *survey, const Latent *latent) {
    survey->latent = latent;
    survey->arrivals = ALLOCATE(context, (size_t)(MAX_PIECE_LENGTH + 1) * latent->width, float);
    survey->later = ALLOCATE(context, latent->width, float);
    survey->earlier = ALLOCATE(context, latent->width, float);
    survey->visits = ALLOCATE(context, latent->width, float);
    survey->halving = ALLOCATE(context, latent->width, float);
    survey->losses = ALLOCATE(context, (size_t)latent->states * latent->width, float);
    survey->drifts = ALLOCATE(context, (size_t)latent->states * latent->width, float);
    survey->ones = ALLOCATE(context, latent->width, float);
    for (uint32_t state = 0; !context_failed(context) && state < latent->width; state++) {
        survey->visits[state] = (float)(latent_visits(latent, state) + 1e-6);
        survey->ones[state] = 1;
    }
    return !context_failed(context);
}

// What a count costs in evidence, beyond its likelihood.
static double count_cost(double prior, double count) {
    return count < 1e-4 ? 0 : count * (log(count) - 1) - log_rising(prior, count);
}

static double pooling_saves(double prior, double a, double b) {
    if (a < 0.05 || b < 0.05)
        return 0;
    return count_cost(prior, a) + count_cost(prior, b) - count_cost(prior, a + b);
}

static double rows_save(const double *a, const double *b, size_t stride, const float *base, size_t length,
                        double strength) {
    double saving = 0;
    double totals[2] = {0};
    for (size_t index = 0; index < length; index++) {
        saving += pooling_saves(strength * base[index], a[index * stride], b[index * stride]);
        totals[0] += a[index * stride];
        totals[1] += b[index * stride];
    }
    return saving - pooling_saves(strength, totals[0], totals[1]);
}

// Rows that differ in their targets would cost more when pooled. They count as 0, since the targets are then
// often a pair to merge as well.
static double merge_saves(const Latent *latent, uint32_t a, uint32_t b) {
    double saving = fmax(0, rows_save(latent->emit_counts + a, latent->emit_counts + b, latent->width,
                                      latent->emit_base, latent->symbols + 1, latent->strengths.emit));
    for (uint32_t symbol = 0; symbol < latent_rows_per_state(latent); symbol++) {
        size_t rows[] = {latent_row(latent, a, symbol), latent_row(latent, b, symbol)};
        saving +=
            fmax(0, rows_save(latent->move_counts + rows[0] * latent->width,
                              latent->move_counts + rows[1] * latent->width, 1,
                              latent_row_base(latent, rows[0]), latent->states, latent->strengths.move));
    }
    for (uint32_t row = 0; row < latent->rows; row++) {
        const double *counts = latent->move_counts + (size_t)row * latent->width;
        if (counts[a] < 0.05 || counts[b] < 0.05)
            continue;
        const float *base = latent_row_base(latent, row);
        double strength = latent_row_strength(latent, row);
        saving += count_cost(strength * base[a], counts[a]) + count_cost(strength * base[b], counts[b]) -
                  count_cost(strength * (base[a] + base[b]), counts[a] + counts[b]);
    }
    return fmax(saving, 1);
}

static int compare_merges(const void *left, const void *right) {
    const Merge *a = left;
    const Merge *b = right;
    double difference = a->loss / a->saving - b->loss / b->saving;
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    return a->kept != b->kept ? (a->kept > b->kept) - (a->kept < b->kept)
                              : (a->dropped > b->dropped) - (a->dropped < b->dropped);
}

// Keeps the best pairs that share no state, at the front.
static size_t keep_disjoint(Merge *pairs, size_t count, bool *taken) {
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        if (taken[pairs[index].kept] || taken[pairs[index].dropped])
            continue;
        taken[pairs[index].kept] = taken[pairs[index].dropped] = true;
        pairs[kept++] = pairs[index];
    }
    return kept;
}

// Among thousands of pairs, the luck of the pieces would pick the best if the drift were left in.
static double pair_loss(const Survey *survey, size_t a, size_t b) {
    size_t cells[] = {a * survey->latent->width + b, b * survey->latent->width + a};
    return survey->losses[cells[0]] + survey->losses[cells[1]] +
           fmaxf(0, survey->drifts[cells[0]] + survey->drifts[cells[1]]);
}

static bool rank_pairs(Context *context, const Survey *survey, double scale, Merge *merges, size_t *count) {
    const Latent *latent = survey->latent;
    SCOPED_MEMORY Merge *pairs = ALLOCATE(context, (size_t)latent->states * latent->states, Merge);
    SCOPED_MEMORY bool *taken = ALLOCATE(context, latent->states, bool);
    if (!pairs || !taken)
        return false;
    size_t listed = 0;
    for (uint32_t a = 0; a < latent->states; a++)
        for (uint32_t b = a + 1; b < latent->states; b++)
            if (survey->visits[a] >= MIN_VISITS && survey->visits[b] >= MIN_VISITS)
                pairs[listed++] = (Merge){a, b, scale * pair_loss(survey, a, b),
                                          sqrtf(fminf(survey->visits[a], survey->visits[b]))};
    // Savings are dear to work out, so a rough one picks the pairs that get a true one.
    qsort(pairs, listed, sizeof(Merge), compare_merges);
    listed = listed < 6 * (size_t)latent->states ? listed : 6 * (size_t)latent->states;
    for (size_t index = 0; index < listed; index++) {
        pairs[index].saving = merge_saves(latent, pairs[index].kept, pairs[index].dropped);
        if (!keep_going(context))
            return false;
    }
    qsort(pairs, listed, sizeof(Merge), compare_merges);
    *count = keep_disjoint(pairs, listed, taken);
    memcpy(merges, pairs, *count * sizeof(Merge));
    return true;
}

bool latent_rank_merges(Context *context, const Latent *latent, Beam *beam, const Pieces *pieces,
                        Merge *merges, size_t *count) {
    SCOPED(Survey) survey = {0};
    if (!survey_start(context, &survey, latent))
        return false;
    for (size_t index = 0; index < pieces->count; index++) {
        survey_piece(&survey, &pieces->items[index]);
        if (!keep_going(context))
            return false;
    }
    double events = 0;
    for (uint32_t state = 0; state < latent->states; state++)
        events += survey.visits[state];
    beam->work += survey.work + 30.0 * (double)latent_move_size(latent);
    return rank_pairs(context, &survey, events / pieces->events, merges, count);
}

static void pool_row(const Latent *latent, const uint32_t *numbers, size_t row, Latent *merged,
                     size_t merged_row) {
    for (uint32_t target = 0; target < latent->states; target++)
        if (numbers[target] != NO_INDEX)
            merged->move_counts[merged_row * merged->width + numbers[target]] +=
                latent->move_counts[row * latent->width + target];
}

static void pool_counts(const Latent *latent, const uint32_t *numbers, Latent *merged) {
    for (uint32_t row = 0; row < FIRST_STATE_ROW; row++)
        pool_row(latent, numbers, row, merged, row);
    for (uint32_t state = 0; state < latent->states; state++) {
        if (numbers[state] == NO_INDEX)
            continue;
        for (size_t symbol = 0; symbol <= latent->symbols; symbol++)
            merged->emit_counts[symbol * merged->width + numbers[state]] +=
                latent->emit_counts[symbol * latent->width + state];
        for (uint32_t symbol = 0; symbol < latent_rows_per_state(latent); symbol++)
            pool_row(latent, numbers, latent_row(latent, state, symbol), merged,
                     latent_row(merged, numbers[state], symbol));
    }
}

Latent *latent_merge(Context *context, const Latent *latent, const Merge *merges, size_t count) {
    SCOPED_MEMORY uint32_t *numbers = ALLOCATE(context, latent->states, uint32_t);
    if (numbers == NULL)
        return NULL;
    for (size_t index = 0; index < count; index++)
        numbers[merges[index].dropped] = NO_INDEX;
    uint32_t states = 0;
    for (uint32_t state = 0; state < latent->states; state++)
        if (numbers[state] != NO_INDEX)
            numbers[state] = latent_visits(latent, state) >= MIN_VISITS / 2 ? states++ : NO_INDEX;
    for (size_t index = 0; index < count; index++)
        numbers[merges[index].dropped] = numbers[merges[index].kept];
    SCOPED(Latent) *merged = latent_create_like(context, latent, states > 0 ? states : 1);
    if (merged == NULL)
        return NULL;
    pool_counts(latent, numbers, merged);
    return latent_fit_prior(context, merged) ? TAKE(merged) : NULL;
}
