// Seeded random numbers that are the same on every system: Blackman and Vigna's xoshiro256++.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state[4];
} Random;

// The stream of one task. Giving each task its own keeps a result independent of the number of threads.
Random random_stream(uint64_t seed, uint64_t task);

static inline uint64_t rotate_left(uint64_t bits, int count) {
    return (bits << count) | (bits >> (64 - count));
}

static inline uint64_t random_bits(Random *random) {
    uint64_t *state = random->state;
    uint64_t result = rotate_left(state[0] + state[3], 23) + state[0];
    uint64_t shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate_left(state[3], 45);
    return result;
}

// In [0, 1).
static inline double random_uniform(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

// In 0 to bound - 1.
static inline uint64_t random_below(Random *random, uint64_t bound) {
    return (uint64_t)(((__uint128_t)random_bits(random) * bound) >> 64);
}

// Positive, with mean 1. Normalised, a row of these is a flat Dirichlet draw.
double random_exponential(Random *random);

// An index, chosen in proportion to the weights, of which at least one must be positive.
size_t random_choice(Random *random, const double *weights, size_t count);

void random_shuffle(Random *random, uint32_t *items, size_t count);
