// How well scores agree with labels or ratings. Scores are compared by their true values, so exact ones never
// tie by rounding. Equal scores share the mean of their ranks, and an infinite one ranks like any other.
#pragma once

#include "runtime/base/number.h"

// The chance that a positive item scores above a negative one, with a tie counted as a half: the area under
// the ROC curve, by the rank sum of Mann and Whitney. O(n log n).
bool area_under_curve(Context *context, const Number *scores, const bool *is_positive, size_t count,
                      double *area);

// It is an error if either list is constant, or for Pearson's holds an infinity.
bool pearson_correlation(Context *context, const Number *xs, const Number *ys, size_t count, double *value);
bool spearman_correlation(Context *context, const Number *xs, const Number *ys, size_t count, double *value);
