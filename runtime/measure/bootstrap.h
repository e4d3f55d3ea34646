// How far a statistic of paired numbers would vary among samples like this one (Efron 1979).
#pragma once

#include "runtime/base/context.h"

// For the last two, the numbers are ranks from 1, of which equal ones share their mean. For the AUC, y is 1
// or 0.
typedef enum { STATISTIC_PEARSON, STATISTIC_SPEARMAN, STATISTIC_AUC } Statistic;

typedef struct {
    const double *xs, *ys;
    size_t count;
} Pairs;

// The middle 95% of the statistic in 2,000 resamples of the pairs, without those in which it has no value.
bool bootstrap_interval(Context *context, Statistic statistic, Pairs pairs, uint64_t seed,
                        double interval[2]);
