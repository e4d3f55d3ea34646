// Expectation-maximisation for PFAs and HMMs (Baum and others 1970). Without smoothing no step lowers the
// likelihood, and a weight of 0 stays 0. A step costs the symbols of the distinct words times the arcs that a
// symbol touches.
#pragma once

#include "runtime/learn/em/model.h"
#include "runtime/learn/learner.h"

#define UNTIL_CONVERGED SIZE_MAX

typedef struct {
    size_t states;       // 0 to take them from `init`.
    const Machine *init; // Optional and borrowed: the start, which also decides the kind of the result.
    bool hmm;
    // With a limit, each random start takes that many steps. Without one, each is first improved by online
    // EM, and only the best goes on.
    size_t iterations;
    double tolerance; // It has converged when a step gains less than this share of the log-likelihood.
    size_t restarts;  // The number of random starts; 0 for the default.
    uint64_t seed;
    unsigned frozen;  // The parts of `init` that stay as they are, as model.h names them.
    double smoothing; // A pseudo-count for each weight that is not 0.
} BaumWelchOptions;

bool check_baum_welch_options(Context *context, const BaumWelchOptions *options);
Machine *learn_baum_welch(Context *context, const Sample *sample, const BaumWelchOptions *options);
