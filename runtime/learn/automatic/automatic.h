// The best model that can be found for a sample, with nothing to tune.
//
// N-gram models, PFAs and HMMs that stop are fitted to most of the sample (contest.h). On the rest, the best
// of them is compared with the best mixture, and the smallest that does as well is refitted to the whole
// sample. The result is a PFA or an n-gram model, and gives no word over the alphabet 0.
#pragma once

#include "runtime/learn/learner.h"

// `effort` scales the work, which is counted and not timed: the same seed gives the same model everywhere.
Machine *learn_automatically(Context *context, const Sample *sample, double effort, uint64_t seed);
