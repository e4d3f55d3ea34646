// Weighs and compares models by what they give to held-out words.
#pragma once

#include "runtime/learn/latent/corpus.h"

// Each member is refitted, and slows scoring down.
enum { MAX_MIXTURE_SIZE = 8 };

// The mixing proportions under which the held-out pieces are likeliest, drawn a little towards even ones, and
// the logarithms that this mixture gives the pieces. `logs` has those of each of `count` models, of which at
// most MAX_MIXTURE_SIZE get a proportion above 0.
bool stack_models(Context *context, const Pieces *held, const double *const *logs, size_t count,
                  double *proportions, double *mixed_logs);

double held_loglik(const Pieces *held, const double *logs);

// Held-out nats that are not worth a larger model.
#define SLACK 1.0

// Whether a model is behind its rival by no more than `slack` nats and one standard error.
bool fits_as_well(const Pieces *held, const double *logs, const double *rival_logs, double slack);
