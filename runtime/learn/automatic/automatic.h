// The best model that can be found for a sample, with nothing to tune.
//
// N-gram models, PFAs and HMMs that stop are fitted to most of the sample (contest.h). On the rest, the best
// of them is compared with the best mixture, and the smallest that does as well is refitted to the whole
// sample. A gated product that leads after the first round wins at once. No result gives a word over the
// alphabet 0.
#pragma once

#include "runtime/learn/learner.h"

typedef struct {
    double effort; // Scales the work, which is counted and not timed, so that a seed gives one model.
    uint64_t seed;
    bool may_be_gated;
} AutomaticOptions;

Machine *learn_automatically(Context *context, const Sample *sample, AutomaticOptions options);
