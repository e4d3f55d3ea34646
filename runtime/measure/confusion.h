// The probabilistic confusion matrix (Chu 2024, chapter 2). Each distinct word of a test set has a true
// probability S, which is 0 for a non-word, and the probability P that a model predicts. Exact on exact
// input.
#pragma once

#include "runtime/measure/distribution.h"

typedef struct {
    size_t true_positives, false_positives, false_negatives, true_negatives;
    Number agreement; // The sum of 1 - |S - P| over the true positives.
    Number excess;    // The sum of P over the false positives.
    Number shortfall; // The sum of S over the false negatives.
} Confusion;

// With `weights_are_probabilities` a row's weight is its S. Otherwise S is the word's relative frequency, to
// which negative rows add nothing. An acceptor predicts 1 or 0.
bool confusion_find(Context *context, const Machine *machine, const Sample *truth,
                    bool weights_are_probabilities, Confusion *confusion);

void confusion_clear(Confusion *confusion);
DEFINE_SCOPED_VALUE(Confusion, confusion_clear)
