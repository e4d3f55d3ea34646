#include "runtime/base/random.h"

#include <math.h>

// SplitMix64, which turns similar seeds into unrelated ones.
static uint64_t next_seed(uint64_t *counter) {
    uint64_t bits = *counter += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

Random random_stream(uint64_t seed, uint64_t task) {
    uint64_t mixed = next_seed(&seed) + task;
    uint64_t counter = next_seed(&mixed);
    Random random;
    for (size_t i = 0; i < 4; i++)
        random.state[i] = next_seed(&counter);
    return random;
}

double random_exponential(Random *random) {
    return -log(((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52);
}

size_t random_choice(Random *random, const double *weights, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    double remaining = random_uniform(random) * total;
    size_t chosen = 0;
    for (size_t i = 0; i < count && remaining >= 0; i++) {
        if (weights[i] > 0)
            chosen = i;
        remaining -= weights[i];
    }
    return chosen;
}

void random_shuffle(Random *random, uint32_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        size_t other = random_below(random, i);
        uint32_t item = items[i - 1];
        items[i - 1] = items[other];
        items[other] = item;
    }
}
