#include "runtime/learn/latent/merge.h"

#include <stdlib.h>
#include <string.h>

// The constants of this file are empirical, as are those of search.c. Work is in the beam's units.
static const double MIN_VISITS = 0.3; // A state with fewer is not merged, and with half as many is dropped.
static const double MIN_POOLED_COUNT = 0.05;  // Pooling a smaller one saves nothing.
static const float MIN_FORWARD_SHARE = 1e-4F; // A state with less is left out of the next step.
static const float MIN_ACTIVITY = 1e-2F; // Two states that both have less at a position lose nothing there.
enum { PAIRS_FOR_A_STATE = 6 };          // So many get a true saving.

typedef struct {
    const Latent *latent;
    float *forward; // [position][state]
    float *backward, *scratch, *visits, *halving, *ones;
    float *losses; // [state][state]: a pair's loss is the sum of its two entries.
    float *drifts; // Likewise, the part of first order, whose mean over the whole sample is about 0.
    double work;
} MergeLosses;

DEFINE_CLEANUP(MergeLosses, sums) {
    RELEASE_ALL(sums->forward, sums->backward, sums->scratch, sums->visits, sums->halving, sums->ones,
                sums->losses, sums->drifts);
}

static inline float emission(const Latent *latent, Symbol symbol, size_t state) {
    return latent->emit_weights[(size_t)symbol * latent->width + state] * latent->state_scales[state];
}

KERNEL_PART void add_row(const Latent *latent, size_t row, float share, float *forward) {
    add_floats(forward, share * latent->row_scales[row], latent->move_weights + row * latent->width,
               latent->width);
}

VECTORISED static void sum_forward(MergeLosses *sums, const Piece *piece) {
    const Latent *latent = sums->latent;
    float *forward = sums->forward;
    memset(forward, 0, (size_t)(piece->length + 1) * latent->width * sizeof(float));
    add_row(latent, piece->opens ? ROW_START : ROW_RESUME, 1, forward);
    for (uint32_t at = 0; at < piece->length; at++, forward += latent->width) {
        const float *weights = latent->emit_weights + (size_t)piece->symbols[at] * latent->width;
        for (size_t state = 0; state < latent->width; state += FLOAT_LANES)
            FLOATS_AT(sums->scratch + state) = FLOATS_AT(forward + state) * FLOATS_AT(weights + state) *
                                               FLOATS_AT(latent->state_scales + state);
        float total = dot_floats(sums->scratch, sums->ones, latent->width);
        for (uint32_t state = 0; state < latent->states; state++)
            if (sums->scratch[state] > MIN_FORWARD_SHARE * total)
                add_row(latent, latent_row(latent, state, piece->symbols[at]), sums->scratch[state] / total,
                        forward + latent->width);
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

// Scales the backward vector so that its product with the forward one is 1, and adds what each pair loses
// here.
VECTORISED static void add_losses(MergeLosses *sums, const float *restrict forward, float weight) {
    size_t width = sums->latent->width;
    float *restrict backward = sums->backward;
    float *restrict halving = sums->halving;
    const float *restrict visits = sums->visits;
    float total = dot_floats(forward, backward, width);
#pragma omp simd
    for (size_t state = 0; state < width; state++) {
        backward[state] = backward[state] / total + 1e-12F;
        halving[state] = weight * (1 - 0.5F * (float)(forward[state] * (1 + backward[state]) > MIN_ACTIVITY));
    }
    for (size_t state = 0; state < sums->latent->states; state++) {
        if (halving[state] == weight)
            continue;
        float *restrict losses = sums->losses + state * width;
        float *restrict drifts = sums->drifts + state * width;
#pragma omp simd
        for (size_t other = 0; other < width; other++) {
            float moved = (visits[other] * forward[state] - visits[state] * forward[other]) /
                          (visits[state] + visits[other]);
            float ratio = 1 + moved * (backward[other] - backward[state]);
            drifts[other] +=
                halving[other] * ((ratio + 1 - fabsf(ratio - 3)) / 2); // ratio - 1, but at most 2.
            losses[other] -= halving[other] * quick_log(fabsf(ratio) + 1e-9F);
        }
        sums->work += 0.6 * (double)width;
    }
}

VECTORISED static void step_back(MergeLosses *sums, Symbol symbol) {
    const Latent *latent = sums->latent;
    for (uint32_t state = 0; state < latent->states; state++) {
        size_t row = latent_row(latent, state, symbol);
        float sum = dot_floats(latent->move_weights + row * latent->width, sums->backward, latent->width);
        sums->scratch[state] = sum * latent->row_scales[row] * emission(latent, symbol, state);
    }
    memcpy(sums->backward, sums->scratch, latent->width * sizeof(float));
    sums->work += 60 + latent->states * (6 + 0.1 * latent->width);
}

static void add_piece(MergeLosses *sums, const Piece *piece) {
    const Latent *latent = sums->latent;
    sum_forward(sums, piece);
    for (size_t state = 0; state < latent->width; state++)
        sums->backward[state] = piece->closes ? emission(latent, latent->symbols, state) : 1;
    for (size_t at = piece->length + 1; at-- > 0;) {
        add_losses(sums, sums->forward + at * latent->width, (float)piece->weight);
        if (at > 0)
            step_back(sums, piece->symbols[at - 1]);
    }
}

static bool start_sums(Context *context, MergeLosses *sums, const Latent *latent) {
    sums->latent = latent;
    sums->forward = ALLOCATE(context, size_product(MAX_PIECE_LENGTH + 1, latent->width), float);
    sums->backward = ALLOCATE(context, latent->width, float);
    sums->scratch = ALLOCATE(context, latent->width, float);
    sums->visits = ALLOCATE(context, latent->width, float);
    sums->halving = ALLOCATE(context, latent->width, float);
    sums->losses = ALLOCATE(context, size_product(latent->states, latent->width), float);
    sums->drifts = ALLOCATE(context, size_product(latent->states, latent->width), float);
    sums->ones = ALLOCATE(context, latent->width, float);
    for (uint32_t state = 0; !context_failed(context) && state < latent->width; state++) {
        sums->visits[state] = (float)(latent_visits(latent, state) + 1e-6);
        sums->ones[state] = 1;
    }
    return !context_failed(context);
}

// What a count costs in evidence, beyond its likelihood.
static double count_cost(double prior, double count) {
    return count < NEGLIGIBLE_COUNT ? 0 : count * (log(count) - 1) - log_rising(prior, count);
}

static double pooling_saves(double prior, double a, double b) {
    if (a < MIN_POOLED_COUNT || b < MIN_POOLED_COUNT)
        return 0;
    return count_cost(prior, a) + count_cost(prior, b) - count_cost(prior, a + b);
}

static double rows_save(const Latent *latent, uint32_t first, uint32_t second) {
    CountRow row = latent_count_row(latent, first);
    const double *other = latent_count_row(latent, second).counts;
    double saving = 0;
    double totals[2] = {0};
    for (size_t index = 0; index < row.length; index++) {
        saving += pooling_saves(row.strength * row.base[index], row.counts[index * row.stride],
                                other[index * row.stride]);
        totals[0] += row.counts[index * row.stride];
        totals[1] += other[index * row.stride];
    }
    return fmax(0, saving - pooling_saves(row.strength, totals[0], totals[1]));
}

// Rows that differ in their targets would cost more when pooled. They count as 0, since the targets are then
// often a pair to merge as well.
static double merge_saves(const Latent *latent, uint32_t a, uint32_t b) {
    double saving = rows_save(latent, latent->rows + a, latent->rows + b);
    for (uint32_t symbol = 0; symbol < latent_rows_per_state(latent); symbol++)
        saving += rows_save(latent, latent_row(latent, a, symbol), latent_row(latent, b, symbol));
    for (uint32_t row = 0; row < latent->rows; row++) {
        const double *counts = latent->move_counts + (size_t)row * latent->width;
        if (counts[a] < MIN_POOLED_COUNT || counts[b] < MIN_POOLED_COUNT)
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
    return a->kept != b->kept ? COMPARE(a->kept, b->kept) : COMPARE(a->dropped, b->dropped);
}

// Among thousands of pairs, the luck of the pieces would pick the best if the drift were left in.
static double pair_loss(const MergeLosses *sums, size_t a, size_t b) {
    size_t cells[] = {a * sums->latent->width + b, b * sums->latent->width + a};
    return sums->losses[cells[0]] + sums->losses[cells[1]] +
           fmaxf(0, sums->drifts[cells[0]] + sums->drifts[cells[1]]);
}

static bool rank_pairs(Context *context, const MergeLosses *sums, double scale, Merge *merges,
                       size_t *count) {
    const Latent *latent = sums->latent;
    SCOPED_MEMORY Merge *pairs = ALLOCATE(context, size_product(latent->states, latent->states), Merge);
    SCOPED_MEMORY bool *taken = ALLOCATE(context, latent->states, bool);
    if (!pairs || !taken)
        return false;
    size_t listed = 0;
    for (uint32_t a = 0; a < latent->states; a++)
        for (uint32_t b = a + 1; b < latent->states; b++)
            if (sums->visits[a] >= MIN_VISITS && sums->visits[b] >= MIN_VISITS)
                pairs[listed++] = (Merge){a, b, scale * pair_loss(sums, a, b),
                                          sqrtf(fminf(sums->visits[a], sums->visits[b]))};
    // Savings are dear to work out, so a rough one picks the pairs that get a true one.
    qsort(pairs, listed, sizeof(Merge), compare_merges);
    listed = (size_t)fmin((double)listed, PAIRS_FOR_A_STATE * latent->states);
    for (size_t index = 0; index < listed; index++) {
        pairs[index].saving = merge_saves(latent, pairs[index].kept, pairs[index].dropped);
        if (!keep_going(context))
            return false;
    }
    qsort(pairs, listed, sizeof(Merge), compare_merges);
    *count = 0;
    for (size_t index = 0; index < listed; index++) {
        if (taken[pairs[index].kept] || taken[pairs[index].dropped])
            continue;
        taken[pairs[index].kept] = taken[pairs[index].dropped] = true;
        merges[(*count)++] = pairs[index];
    }
    return true;
}

bool latent_rank_merges(Context *context, const Latent *latent, Beam *beam, const Pieces *pieces,
                        Merge *merges, size_t *count) {
    SCOPED(MergeLosses) sums = {0};
    if (!start_sums(context, &sums, latent))
        return false;
    for (size_t index = 0; index < pieces->count; index++) {
        add_piece(&sums, &pieces->items[index]);
        if (!keep_going(context))
            return false;
    }
    double events = 0;
    for (uint32_t state = 0; state < latent->states; state++)
        events += sums.visits[state];
    beam->work += sums.work + 30.0 * (double)latent_move_size(latent);
    return rank_pairs(context, &sums, events / pieces->events, merges, count);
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
