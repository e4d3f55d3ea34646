#include "runtime/learn/latent/beam.h"

#include <string.h>

bool beam_start(Context *context, Beam *beam, uint32_t capacity, Random random) {
    *beam = (Beam){.capacity = capacity, .threshold = 3e-3F, .random = random};
    beam->entries = ALLOCATE(context, size_product(MAX_PIECE_LENGTH + 1, capacity), BeamEntry);
    beam->begins = ALLOCATE(context, MAX_PIECE_LENGTH + 2, uint32_t);
    beam->vector = ALLOCATE_ALIGNED(context, capacity + FLOAT_LANES, float);
    beam->other = ALLOCATE_ALIGNED(context, capacity + FLOAT_LANES, float);
    beam->products = ALLOCATE(context, capacity, float);
    beam->chosen = ALLOCATE(context, capacity + 1, uint32_t);
    return !context_failed(context);
}

void beam_clear(Beam *beam) {
    RELEASE_ALL(beam->entries, beam->begins);
    release_aligned(beam->vector);
    release_aligned(beam->other);
    RELEASE_ALL(beam->products, beam->chosen);
    *beam = (Beam){0};
}

KERNEL_PART float random_float(Beam *beam) {
    return (float)(random_bits(&beam->random) >> 40) * 0x1p-24F;
}

// Multiplies the arrivals by the probabilities of the symbol, into `joint`, and gives the sum.
KERNEL_PART float weigh_emission(const Latent *latent, const float *arrivals, Symbol symbol, float *joint) {
    const Floats *weights = (const Floats *)(latent->emit_weights + (size_t)symbol * latent->width);
    const Floats *scales = (const Floats *)latent->state_scales;
    Floats sum = {0};
    for (size_t block = 0; block < latent->width / FLOAT_LANES; block++) {
        Floats product = ((const Floats *)arrivals)[block] * (weights[block] * scales[block]);
        ((Floats *)joint)[block] = product;
        sum += product;
    }
    return sum_floats(&sum);
}

// Lists the states to keep, with their shares of `total` as flows.
KERNEL_PART uint32_t select_states(Beam *beam, size_t width, const float *joint, float total,
                                   BeamEntry *entries) {
    float least = (beam->threshold * (float)width < 0.9F ? beam->threshold : 0.9F / (float)width) * total;
    float limit = least * random_float(beam);
    float inverse = 1 / total;
    uint32_t count = 0;
    for (size_t first = 0; first < width; first += 64) {
        uint64_t bits = bits_above(joint + first, width - first < 64 ? width - first : 64, limit);
        for (; bits != 0; bits &= bits - 1) {
            uint32_t state = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
            float kept = joint[state] > least ? joint[state] : least;
            entries[count++] = (BeamEntry){state, beam->vector[state], kept * inverse};
        }
    }
    return count;
}

// `blocks` is a constant, so that the sums stay in registers.
KERNEL_PART void spread_blocks(const float *rows, size_t width, const BeamEntry *entries, uint32_t count,
                               float *next, int blocks) {
    Floats sums[8] = {{0}};
    for (uint32_t index = 0; index < count; index++) {
        const Floats *row = (const Floats *)(rows + entries[index].state * width);
#pragma GCC unroll 8
        for (int block = 0; block < blocks; block++)
            sums[block] += entries[index].flow * row[block];
    }
#pragma GCC unroll 8
    for (int block = 0; block < blocks; block++)
        ((Floats *)next)[block] = sums[block];
}

KERNEL_PART void spread(const float *rows, size_t width, const BeamEntry *entries, uint32_t count,
                        float *next) {
    size_t at = 0;
    for (; at + 8 * FLOAT_LANES <= width; at += 8 * FLOAT_LANES)
        spread_blocks(rows + at, width, entries, count, next + at, 8);
    switch ((width - at) / FLOAT_LANES) {
    case 1: spread_blocks(rows + at, width, entries, count, next + at, 1); break;
    case 2: spread_blocks(rows + at, width, entries, count, next + at, 2); break;
    case 3: spread_blocks(rows + at, width, entries, count, next + at, 3); break;
    case 4: spread_blocks(rows + at, width, entries, count, next + at, 4); break;
    case 5: spread_blocks(rows + at, width, entries, count, next + at, 5); break;
    case 6: spread_blocks(rows + at, width, entries, count, next + at, 6); break;
    case 7: spread_blocks(rows + at, width, entries, count, next + at, 7); break;
    default: break;
    }
}

KERNEL_PART uint32_t opening_row(const Piece *piece) {
    return piece->opens ? ROW_START : ROW_RESUME;
}

// The last position stops, or if the word goes on, does nothing. Its flows are then the posteriors.
KERNEL_PART float finish_piece(Beam *beam, const Latent *latent, const Piece *piece) {
    float total = 1;
    if (piece->closes)
        total = weigh_emission(latent, beam->vector, latent->symbols, beam->other);
    uint32_t begin = beam->begins[piece->length];
    const float *joint = piece->closes ? beam->other : beam->vector;
    beam->begins[piece->length + 1] =
        begin + select_states(beam, latent->width, joint, total, beam->entries + begin);
    return total;
}

VECTORISED static double run_forward(Beam *beam, const Latent *latent, const Piece *piece) {
    size_t width = latent->width;
    BeamEntry opening = {.state = opening_row(piece), .flow = latent->row_scales[opening_row(piece)]};
    spread(latent->move_weights, width, &opening, 1, beam->vector);
    double logarithm = 0;
    double product = 1;
    for (uint32_t at = 0; at < piece->length; at++) {
        if (is_abandoned())
            return 0;
        BeamEntry *entries = beam->entries + beam->begins[at];
        float total = weigh_emission(latent, beam->vector, piece->symbols[at], beam->other);
        uint32_t count = select_states(beam, width, beam->other, total, entries);
        beam->begins[at + 1] = beam->begins[at] + count;
        size_t first_row = latent_row(latent, 0, piece->symbols[at]);
        for (uint32_t index = 0; index < count; index++)
            entries[index].flow *= latent->row_scales[first_row + entries[index].state];
        spread(latent->move_weights + first_row * width, width, entries, count, beam->vector);
        product *= total;
        if (product < 1e-200) {
            logarithm += log(product);
            product = 1;
        }
    }
    product *= finish_piece(beam, latent, piece);
    beam->work += (piece->length + 1) * (30 + 0.25 * (double)width) +
                  beam->begins[piece->length + 1] * (2 + 0.04 * (double)width);
    return logarithm + log(product);
}

// The dot products of four rows at once, which share the loads of `later` and the sums across lanes.
KERNEL_PART void dot_four(const float *rows, const BeamEntry *entries, const float *later, size_t width,
                          float *products) {
    Floats sums[4] = {{0}};
    for (size_t at = 0; at < width; at += FLOAT_LANES) {
#pragma GCC unroll 4
        for (int index = 0; index < 4; index++)
            sums[index] += FLOATS_AT(rows + entries[index].state * width + at) * FLOATS_AT(later + at);
    }
#define EVENS(a, b) __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14)
#define ODDS(a, b) __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15)
    Floats low = EVENS(sums[0], sums[1]) + ODDS(sums[0], sums[1]);
    Floats high = EVENS(sums[2], sums[3]) + ODDS(sums[2], sums[3]);
    Floats all = EVENS(low, high) + ODDS(low, high);
    *(HalfFloats *)products =
        __builtin_shufflevector(all, all, 0, 1, 2, 3) + __builtin_shufflevector(all, all, 4, 5, 6, 7);
}

// Fills `earlier` from `later`, and tallies the position. Returns how many rows it added to.
KERNEL_PART uint32_t step_back(Beam *beam, const Latent *latent, const Piece *piece, uint32_t at,
                               const float *later, float *earlier, ExpectedCounts *tally) {
    size_t width = latent->width;
    const BeamEntry *entries = beam->entries + beam->begins[at];
    uint32_t count = beam->begins[at + 1] - beam->begins[at];
    size_t first = latent_row(latent, 0, piece->symbols[at]) * width;
    float *products = beam->products;
    uint32_t index = 0;
    for (; index + 4 <= count; index += 4)
        dot_four(latent->move_weights + first, entries + index, later, width, products + index);
    for (; index < count; index++)
        products[index] =
            dot_floats(latent->move_weights + first + entries[index].state * width, later, width);
    for (size_t state = 0; state < width; state += FLOAT_LANES)
        FLOATS_AT(earlier + state) = (Floats){0};
    float *emitted = tally->emit + piece->symbols[at] * width;
    float weight = (float)piece->weight;
    float least = beam->threshold * 4;
    float limit = least * random_float(beam);
    uint32_t chosen = 0;
    for (index = 0; index < count; index++) {
        float posterior = entries[index].flow * products[index];
        earlier[entries[index].state] = posterior / entries[index].arrival;
        emitted[entries[index].state] += posterior * weight;
        beam->chosen[chosen] = index;
        chosen += posterior > limit;
    }
    for (uint32_t number = 0; number < chosen; number++) {
        index = beam->chosen[number];
        float raised = least / products[index];
        add_floats(tally->move + first + entries[index].state * width,
                   (entries[index].flow > raised ? entries[index].flow : raised) * weight, later, width);
    }
    return chosen;
}

// Sets the backward vector at the end of the piece.
KERNEL_PART void start_backward(Beam *beam, const Latent *latent, const Piece *piece, ExpectedCounts *tally) {
    const BeamEntry *begin = beam->entries + beam->begins[piece->length];
    const BeamEntry *end = beam->entries + beam->begins[piece->length + 1];
    float total = 0;
    for (const BeamEntry *entry = begin; entry < end; entry++)
        total += entry->flow;
    memset(beam->vector, 0, latent->width * sizeof(float));
    for (const BeamEntry *entry = begin; entry < end; entry++) {
        beam->vector[entry->state] = entry->flow / total / entry->arrival;
        if (piece->closes)
            tally->emit[(size_t)latent->symbols * latent->width + entry->state] +=
                entry->flow / total * (float)piece->weight;
    }
}

VECTORISED static void run_backward(Beam *beam, const Latent *latent, const Piece *piece,
                                    ExpectedCounts *tally) {
    size_t width = latent->width;
    float weight = (float)piece->weight;
    float *later = beam->vector;
    float *earlier = beam->other;
    size_t rows = 0;
    if (is_abandoned())
        return;
    start_backward(beam, latent, piece, tally);
    for (uint32_t at = piece->length; at-- > 0 && !is_abandoned();) {
        rows += step_back(beam, latent, piece, at, later, earlier, tally);
        float *swapped = later;
        later = earlier;
        earlier = swapped;
    }
    add_floats(tally->move + opening_row(piece) * width, latent->row_scales[opening_row(piece)] * weight,
               later, width);
    beam->work += (piece->length + 1) * 25.0 + beam->begins[piece->length + 1] * (3 + 0.035 * (double)width) +
                  (double)rows * (2 + 0.06 * (double)width);
}

double beam_forward(Beam *beam, const Latent *latent, const Piece *piece) {
    return run_forward(beam, latent, piece);
}

void beam_backward(Beam *beam, const Latent *latent, const Piece *piece, ExpectedCounts *tally) {
    run_backward(beam, latent, piece, tally);
}

// Draws an entry in proportion to its flow, times its weight in `column` if there is one.
static uint32_t draw_state(Beam *beam, uint32_t at, const float *column, size_t width) {
    const BeamEntry *entries = beam->entries + beam->begins[at];
    uint32_t count = beam->begins[at + 1] - beam->begins[at];
    float total = 0;
    for (uint32_t index = 0; index < count; index++) {
        total += entries[index].flow * (column ? column[entries[index].state * width] : 1);
        beam->other[index] = total;
    }
    float point = (float)random_uniform(&beam->random) * total;
    uint32_t chosen = 0;
    for (uint32_t index = 0; index + 1 < count; index++)
        chosen += beam->other[index] <= point;
    return entries[chosen].state;
}

void beam_sample(Beam *beam, const Latent *latent, const Piece *piece, uint16_t *path) {
    if (is_abandoned())
        return;
    path[piece->length] = (uint16_t)draw_state(beam, piece->length, NULL, 0);
    for (uint32_t at = piece->length; at-- > 0;) {
        const float *rows =
            latent->move_weights + (size_t)latent_row(latent, 0, piece->symbols[at]) * latent->width;
        path[at] = (uint16_t)draw_state(beam, at, rows + path[at + 1], latent->width);
    }
    beam->work += (piece->length + 1) * 25.0 + beam->begins[piece->length + 1] * 2.0;
}
