// Learns a gated product. The factors are counted, and the network is trained by stochastic gradient descent
// with AdamW (Loshchilov and Hutter 2019).
//
// Counts predict the words that they came from far too well. So while the network trains on a word, that
// word is taken out of the counts, and the gates learn how far to trust them on words that are new.
#pragma once

#include "runtime/learn/learner.h"
#include "runtime/model/gated/gated.h"

typedef struct {
    GatedShape shape;
    double passes; // Of each member through the sample.
    uint64_t seed;
} GatedOptions;

// Of a shape whose numbers are all positive.
bool check_gated_shape(Context *context, GatedShape shape);

// The product of these words' factors, with weights of 0.
Gated *gated_from_words(Context *context, const Sample *words, GatedShape shape);

// How many events one pass trains on, and the work for each, in the units of latent/beam.h.
double gated_events_in_pass(const Sample *words);
double gated_event_cost(const Sample *words, GatedShape shape);

// The words are those of words_as_counted(). The result has no report.
Machine *train_gated(Context *context, const Sample *words, const GatedOptions *options);

Machine *learn_gated(Context *context, const Sample *sample, const GatedOptions *options);
