// One expectation step of Baum-Welch over a whole sample, on several threads.
#pragma once

#include "runtime/learn/em/model.h"

typedef struct {
    double *counts; // Laid out as the parameters, for weights scaled so that the largest is 1.
    double least;   // A count below this is noise.
    double loglik;
    double scaled_loglik; // For the scaled weights, so it neither underflows nor overflows.
    Number unit;          // What the weights were divided by: a float.
} Expectation;

// The words are numbered by the model's alphabet. One whose probability is 0 is an error.
bool em_expect(Context *context, const EmModel *model, const Sample *words, Expectation *expectation);

void expectation_clear(Expectation *expectation);
DEFINE_SCOPED_VALUE(Expectation, expectation_clear)
