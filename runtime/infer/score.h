// The weight of given words. They are numbered by the machine's alphabet (see sample_over), and one with a
// symbol that it lacks has weight 0. Nothing here builds the product of a compact model.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// The weight of each row, exact if the model is, and else a float that does not underflow. An HMM gives
// the probability among the words of that length. The array is for numbers_free().
Number *word_weights(Context *context, const Machine *model, const Sample *sample);

// The weight of all the words that start with each row.
Number *prefix_weights(Context *context, const Machine *model, const Sample *sample);

// The natural logarithm of each row's weight, at float speed on any model, and on several threads.
// A weight of 0 gives -inf, and so does a negative one, with a warning.
double *log_probabilities(Context *context, const Machine *model, const Sample *sample);
double *log_prefix_weights(Context *context, const Machine *model, const Sample *sample);

// Minus what weigh_steps() gives. Where a weight changes its sign it is inf, with a warning.
double *surprisals(Context *context, const Machine *model, const Sample *sample);

// The sum of those times the rows' weights, without the negative rows.
bool log_likelihood(Context *context, const Machine *model, const Sample *sample, double *total);

// Per symbol, with each stop counted as one unless the model is endless.
bool perplexity(Context *context, const Machine *model, const Sample *sample, double *value);

// Whether an acceptor accepts the word, or a model gives it a weight other than 0.
bool machine_accepts(Context *context, const Machine *machine, Word word, bool *accepted);

// The probability of each symbol, and last of stopping, after the prefix. The array is for numbers_free().
Number *predict(Context *context, const Machine *model, Word prefix);

// The same after each prefix of the word, a row after a row, until one has no probability. `*row_count` is
// how many have.
Number *predict_throughout(Context *context, const Machine *model, Word word, size_t *row_count);
