#include "runtime/measure/bootstrap.h"

#include <string.h>

#include "runtime/base/number.h"
#include "runtime/base/parallel.h"
#include "runtime/base/sort.h"

enum { RESAMPLES = 2000 };

typedef struct {
    Statistic statistic;
    Pairs pairs;
    uint64_t seed;
    double *values; // One for each resample; inf where it has none.
} Bootstrap;

// The ranks in a resample follow from those in the sample, with no sorting: the whole part of one is a bin.
static void rank_again(const double *ranks, const double *copies, size_t count, double *bins, double *again) {
    memset(bins, 0, (count + 1) * sizeof *bins);
    for (size_t i = 0; i < count; i++)
        bins[(size_t)ranks[i]] += copies[i];
    for (size_t i = 1; i <= count; i++)
        bins[i] += bins[i - 1];
    for (size_t i = 0; i < count; i++)
        again[i] = (bins[(size_t)ranks[i] - 1] + bins[(size_t)ranks[i]] + 1) / 2;
}

static double weighted_statistic(Statistic statistic, Pairs pairs, const double *copies) {
    double n = (double)pairs.count;
    double x_mean = 0;
    double y_mean = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        x_mean += copies[i] * pairs.xs[i] / n;
        y_mean += copies[i] * pairs.ys[i] / n;
    }
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        xx += copies[i] * (pairs.xs[i] - x_mean) * (pairs.xs[i] - x_mean);
        xy += copies[i] * (pairs.xs[i] - x_mean) * (pairs.ys[i] - y_mean);
        yy += copies[i] * (pairs.ys[i] - y_mean) * (pairs.ys[i] - y_mean);
    }
    const double negligible = 1e-20;
    if (yy < negligible || (statistic != STATISTIC_AUC && xx < negligible))
        return INFINITY;
    // The positives' mean rank exceeds the negatives' by n times (AUC - 1/2).
    return statistic == STATISTIC_AUC ? fmax(0, fmin(1, 0.5 + xy / yy / n))
                                      : fmax(-1, fmin(1, xy / sqrt(xx * yy)));
}

static bool resample(Context *context, size_t index, void *data) {
    const Bootstrap *bootstrap = data;
    Pairs pairs = bootstrap->pairs;
    size_t count = pairs.count;
    SCOPED_MEMORY double *copies = ALLOCATE(context, 4 * count + 1, double);
    if (copies == NULL)
        return false;
    Random random = random_stream(bootstrap->seed, index);
    for (size_t i = 0; i < count; i++)
        copies[random_below(&random, count)]++;
    if (bootstrap->statistic != STATISTIC_PEARSON) {
        rank_again(pairs.xs, copies, count, copies + 3 * count, copies + count);
        pairs.xs = copies + count;
    }
    if (bootstrap->statistic == STATISTIC_SPEARMAN) {
        rank_again(pairs.ys, copies, count, copies + 3 * count, copies + 2 * count);
        pairs.ys = copies + 2 * count;
    }
    bootstrap->values[index] = weighted_statistic(bootstrap->statistic, pairs, copies);
    return keep_going(context);
}

static int compare_values(const void *a, const void *b, void *data) {
    (void)data;
    return COMPARE(*(const double *)a, *(const double *)b);
}

bool bootstrap_interval(Context *context, Statistic statistic, Pairs pairs, uint64_t seed,
                        double interval[2]) {
    double values[RESAMPLES];
    if (!parallel_for(context, RESAMPLES, resample, &(Bootstrap){statistic, pairs, seed, values}) ||
        !sort_items(context, values, RESAMPLES, sizeof *values, compare_values, NULL))
        return false;
    size_t count = RESAMPLES;
    while (count > 1 && isinf(values[count - 1]))
        count--;
    interval[0] = values[count / 40];
    interval[1] = values[count - 1 - count / 40];
    return true;
}
