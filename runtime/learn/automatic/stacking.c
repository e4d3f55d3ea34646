#include "runtime/learn/automatic/stacking.h"

#include <string.h>

#include "runtime/base/simd/lanes.h"

// These constants are empirical, as are those of contest.c.
enum { EM_STEPS = 30 };                    // Before the weakest model is dropped,
static const double MIN_PROPORTION = 0.02; // which it is while it has less than this.

// Each model counts as having explained this many words, since a few thousand cannot tell close ones apart.
static const double PRIOR_WORDS = 1;

// A few odd words can make the standard error large. It excuses at most this share of the log-likelihood.
static const double MAX_STANDARD_ERROR = 0.003;

double held_loglik(const Pieces *held, const double *logs) {
    double sum = 0;
    for (size_t index = 0; index < held->count; index++)
        sum += held->items[index].weight * logs[index];
    return sum;
}

bool fits_as_well(const Pieces *held, const double *logs, const double *rival_logs, double slack) {
    double behind = held_loglik(held, rival_logs) - held_loglik(held, logs);
    double variance = 0;
    for (size_t index = 0; index < held->count; index++)
        variance +=
            held->items[index].weight * pow(rival_logs[index] - logs[index] - behind / held->weight, 2);
    double error = fmin(sqrt(variance), MAX_STANDARD_ERROR * fabs(held_loglik(held, rival_logs)));
    return isfinite(behind) ? behind <= slack + error : behind < 0;
}

// One step of EM, which keeps a proportion of 0. `ratios` has a row of the models' probabilities for each
// piece, in any scale, and `mixed` gets their mean under the proportions before the step.
static void improve_proportions(const Pieces *held, const double *ratios, size_t count, double *proportions,
                                double *sums, double *mixed) {
    memset(sums, 0, count * sizeof *sums);
    for (size_t piece = 0; piece < held->count; piece++, ratios += count) {
        mixed[piece] = dot_product(ratios, proportions, count);
        add_multiple(sums, held->items[piece].weight / mixed[piece], ratios, count);
    }
    double total = 0;
    for (size_t model = 0; model < count; model++) {
        proportions[model] = proportions[model] > 0 ? proportions[model] * sums[model] + PRIOR_WORDS : 0;
        total += proportions[model];
    }
    for (size_t model = 0; model < count; model++)
        proportions[model] /= total;
}

bool stack_models(Context *context, const Pieces *held, const double *const *logs, size_t count,
                  double *proportions, double *mixed_logs) {
    SCOPED_MEMORY double *ratios = ALLOCATE(context, size_product(held->count, count), double);
    SCOPED_MEMORY double *peaks = ALLOCATE(context, held->count, double);
    SCOPED_MEMORY double *sums = ALLOCATE(context, count, double);
    if (!ratios || !peaks || !sums)
        return false;
    for (size_t piece = 0; piece < held->count; piece++) {
        peaks[piece] = -DBL_MAX;
        for (size_t model = 0; model < count; model++)
            peaks[piece] = fmax(peaks[piece], logs[model][piece]);
        for (size_t model = 0; model < count; model++)
            ratios[piece * count + model] = exp(logs[model][piece] - peaks[piece]) + 1e-200;
    }
    for (size_t model = 0; model < count; model++)
        proportions[model] = 1 / (double)count;
    for (size_t left = count; keep_going(context); left--) {
        for (int step = 0; step < EM_STEPS; step++)
            improve_proportions(held, ratios, count, proportions, sums, mixed_logs);
        double *weakest = proportions;
        for (double *other = proportions; other < proportions + count; other++)
            weakest = *weakest == 0 || (*other > 0 && *other < *weakest) ? other : weakest;
        if (left <= MAX_MIXTURE_SIZE && *weakest >= MIN_PROPORTION)
            break;
        *weakest = 0;
    }
    improve_proportions(held, ratios, count, proportions, sums, mixed_logs);
    for (size_t piece = 0; piece < held->count; piece++)
        mixed_logs[piece] = peaks[piece] + log(mixed_logs[piece]);
    return !context_failed(context);
}
