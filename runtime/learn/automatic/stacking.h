// Weighs and compares models by what they give to held-out words.
#pragma once

#include "runtime/learn/latent/corpus.h"

// `logs` has an array for each model, with the logarithm that it gives each piece.
typedef struct {
    const Pieces *held;
    const double *const *logs;
    size_t count;
} HeldOutScores;

// The shares of a mixture of at most `most` models under which the pieces are likeliest, drawn a little
// towards even ones, and the logarithms that this mixture gives the pieces.
bool stack_models(Context *context, HeldOutScores scores, size_t most, double *shares, double *mixed_logs);

double held_loglik(const Pieces *held, const double *logs);

// Whether a model is behind its rival by no more than `allowance` nats and one standard error.
bool fits_as_well(const Pieces *held, const double *logs, const double *rival_logs, double allowance);
