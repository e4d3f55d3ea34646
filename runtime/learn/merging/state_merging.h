// Learns a DPFA from positive words by merging the states of their prefix tree. The blue state that most
// words reach goes first. It merges with the likeliest red state that passes the learner's test, and turns
// red if none does. Weights count as numbers of observations.
//
// The tests are in tests.h. Apart from MDI's, they look only at the nodes that many words reach, so
// the time is linear in the sample, plus the states of the result times its arcs.
#pragma once

#include "runtime/learn/learner.h"
#include "runtime/learn/merging/weights.h"

// Zeros are the defaults, apart from the smoothing, which they turn off.
typedef struct {
    // The level of ALERGIA's test, MDI's price of a state, or Clark and Thollard's delta.
    double alpha;
    double mu;     // Clark and Thollard's distinguishability.
    size_t states; // The most states. Once they are there, a blue state merges with the likeliest.
    MergeSmoothing smoothing;
} MergingOptions;

Machine *learn_alergia(Context *context, const Sample *sample, const MergingOptions *options);
Machine *learn_mdi(Context *context, const Sample *sample, const MergingOptions *options);
Machine *learn_clark_thollard(Context *context, const Sample *sample, const MergingOptions *options);

// No merging: the sample's relative frequencies, unless smoothed. A small tree names its states by prefix.
Machine *learn_prefix_tree(Context *context, const Sample *sample, const MergingOptions *options);
