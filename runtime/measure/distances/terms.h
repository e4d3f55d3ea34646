// Each measure is a sum over words, or for linf a maximum, of a term that depends on the word's two weights.
// Only cross-entropy can have a negative term, and only of a weight above 1, so the sums cancel no digits.
// Every result here is a float.
#pragma once

#include "runtime/measure/distance.h"

// The relative error that rounding may leave in a weight, or in the sum of a row.
#define WEIGHT_ROUNDING 1e-14

// Whether it is one of the two that need probabilities and can be infinite.
static inline bool is_logarithmic(Measure measure) {
    return measure.kind == MEASURE_CROSS_ENTROPY || measure.kind == MEASURE_KL;
}

// Whether the words that only one side has count by their total weight, however it is spread among them.
static inline bool is_proportional(Measure measure) {
    return measure.kind != MEASURE_LP && measure.kind != MEASURE_LINF;
}

// For kl it is p·log(p/q) - p + q, whose last two parts sum to 0 over all words. Exact weights are subtracted
// before they are rounded, and floats that differ only by rounding are equal.
Number measure_term(Measure measure, Number p, Number q);

Number measure_combine(Measure measure, Number total, Number term);

// From the total to the distance, by taking a root.
Number measure_finish(Measure measure, Number total);

Number float_power(Number base, double exponent);
