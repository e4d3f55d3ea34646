// Learns a smoothed n-gram model, in time linear in the sample and in the n-grams that it has.
//
// Every smoothing but Katz's gives P(s | h) = (kept(hs) + reserved(h) · P(s | h')) / (Σ kept(h·) +
// reserved(h)), where h' is h without its first symbol, and below the unigrams lies the uniform distribution
// on the alphabet and stopping. The methods are those compared by Chen and Goodman (1998). A count of k + f,
// with f a fraction, is treated as k + 1 with probability f and as k otherwise.
#pragma once

#include "runtime/learn/learner.h"

typedef enum {
    // Interpolated and modified. An order whose counts give no valid discounts takes 0.5, 1 and 1.5.
    SMOOTHING_KNESER_NEY,
    SMOOTHING_WITTEN_BELL,
    SMOOTHING_GOOD_TURING, // With Katz's back-off, which gives what is reserved to the unseen events alone.
    SMOOTHING_ABSOLUTE,    // Interpolated, with `addend` taken off each count.
    // Adds `addend` to each count of the longest contexts. One that was never seen is uniform.
    SMOOTHING_ADDITIVE,
} NgramSmoothing;

// All but the last, and then NULL.
extern const char *const ngram_smoothing_names[];

typedef struct {
    size_t order;
    NgramSmoothing smoothing;
    Number addend; // Borrowed.
    bool floats;   // Otherwise the model is exact on exact input, unless its discounts are estimated.
} NgramOptions;

bool check_ngram_options(Context *context, const NgramOptions *options);
Machine *learn_ngram(Context *context, const Sample *sample, const NgramOptions *options);
