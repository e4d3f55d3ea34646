// Forward and backward passes over one piece of a word that skip the unlikely states.
//
// A step costs the states kept times the width over the vector length. A state whose share is below the
// threshold is kept with a probability in proportion to its share, and then counts as the threshold, so the
// forward sums are unbiased and a rare arc can still be found. Floats suffice, since the prior keeps every
// weight far from 0.
#pragma once

#include "runtime/learn/latent/corpus.h"
#include "runtime/learn/latent/latent.h"

typedef struct {
    uint32_t state;
    float arrival; // The forward probability of the state, before it emits.
    float flow;    // What multiplies its row of move weights, in the next forward vector.
} BeamEntry;

typedef struct {
    BeamEntry *entries;
    uint32_t *begins; // The entries of position t are begins[t] to begins[t + 1] - 1.
    float *vector, *other, *products;
    uint32_t *chosen;
    uint32_t capacity; // The most states of any model that it can serve.
    float threshold;
    Random random;
    double work; // Counted operations so far, each about a nanosecond.
} Beam;

// Sums of expected counts, laid out as those of the model.
typedef struct {
    float *emit;
    float *move; // Still to be multiplied by the move weights.
} ExpectedCounts;

bool beam_start(Context *context, Beam *beam, uint32_t capacity, Random random);
void beam_clear(Beam *beam);
DEFINE_SCOPED_VALUE(Beam, beam_clear)

// The logarithm of the piece's probability. The two below follow it, on the same piece and weights.
// All three give up on Ctrl-C or a timeout, so call keep_going() before using what they wrote.
double beam_forward(Beam *beam, const Latent *latent, const Piece *piece);

// Adds the expected counts, times the piece's weight.
void beam_backward(Beam *beam, const Latent *latent, const Piece *piece, ExpectedCounts *tally);

// Draws the state before each symbol, and the one after the last.
void beam_sample(Beam *beam, const Latent *latent, const Piece *piece, uint16_t *path);
