// Learns a PFA by collapsed Gibbs sampling (see chain.h), started from online EM. The result is the posterior
// mean over the sweeps after the burn-in, and gives no word 0.
#pragma once

#include "runtime/learn/learner.h"

typedef struct {
    size_t states;
    double prior;      // The pseudo-count of each arc; 0 to fit the prior to the sample.
    size_t iterations; // Sweeps, of which the first half are burn-in; 0 to choose by the size of the sample.
    size_t restarts;   // Random starts, of which the best is sampled; 0 for the default.
    uint64_t seed;
} GibbsOptions;

bool check_gibbs_options(Context *context, const GibbsOptions *options);
Machine *learn_gibbs(Context *context, const Sample *sample, const GibbsOptions *options);
