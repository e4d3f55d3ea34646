#include "runtime/learn/automatic/stacking.h"

#include <string.h>

#include "runtime/base/simd/lanes.h"

enum { ROUNDS = 30 };

// Each model counts as having explained this many words, since a few thousand cannot tell close ones apart.
static const double PRIOR_WORDS = 1;
static const double MIN_SHARE = 0.02;

// A few odd words can make the standard error large. It excuses at most this share of the log-likelihood.
static const double MAX_DOUBT = 0.003;

double held_loglik(const Pieces *held, const double *logs) {
    double sum = 0;
    for (size_t index = 0; index < held->count; index++)
        sum += held->items[index].weight * logs[index];
    return sum;
}

bool fits_as_well(const Pieces *held, const double *logs, const double *rival_logs, double allowance) {
    double behind = held_loglik(held, rival_logs) - held_loglik(held, logs);
    double variance = 0;
    for (size_t index = 0; index < held->count; index++)
        variance +=
            held->items[index].weight * pow(rival_logs[index] - logs[index] - behind / held->weight, 2);
    double doubt = fmin(sqrt(variance), MAX_DOUBT * fabs(held_loglik(held, rival_logs)));
    return isfinite(behind) ? behind <= allowance + doubt : behind < 0;
}

// The probabilities of the pieces, each over the largest that any model gives it.
typedef struct {
    HeldOutScores scores;
    double *ratios; // [piece][model]
    double *peaks, *sums;
} Stack;

static void find_ratios(Stack *stack) {
    HeldOutScores scores = stack->scores;
    for (size_t index = 0; index < scores.held->count; index++) {
        stack->peaks[index] = -DBL_MAX;
        for (size_t model = 0; model < scores.count; model++)
            stack->peaks[index] = fmax(stack->peaks[index], scores.logs[model][index]);
        for (size_t model = 0; model < scores.count; model++)
            stack->ratios[index * scores.count + model] =
                exp(scores.logs[model][index] - stack->peaks[index]) + 1e-200;
    }
}

// One step of EM, which keeps a share of 0. The logarithms are those of the shares before it.
static void improve_shares(Stack *stack, double *shares, double *mixed_logs) {
    HeldOutScores scores = stack->scores;
    memset(stack->sums, 0, scores.count * sizeof(double));
    for (size_t index = 0; index < scores.held->count; index++) {
        const double *ratios = stack->ratios + index * scores.count;
        double mixed = dot_product(ratios, shares, scores.count);
        add_multiple(stack->sums, scores.held->items[index].weight / mixed, ratios, scores.count);
        if (mixed_logs)
            mixed_logs[index] = stack->peaks[index] + log(mixed);
    }
    double total = 0;
    for (size_t model = 0; model < scores.count; model++) {
        shares[model] = shares[model] > 0 ? shares[model] * stack->sums[model] + PRIOR_WORDS : 0;
        total += shares[model];
    }
    for (size_t model = 0; model < scores.count; model++)
        shares[model] /= total;
}

bool stack_models(Context *context, HeldOutScores scores, size_t most, double *shares, double *mixed_logs) {
    SCOPED_MEMORY double *memory = ALLOCATE(context, (scores.held->count + 1) * (scores.count + 1), double);
    if (memory == NULL)
        return false;
    Stack stack = {scores, memory + scores.held->count + scores.count, memory, memory + scores.held->count};
    find_ratios(&stack);
    for (size_t model = 0; model < scores.count; model++)
        shares[model] = 1 / (double)scores.count;
    for (size_t left = scores.count; keep_going(context); left--) {
        for (int round = 0; round < ROUNDS; round++)
            improve_shares(&stack, shares, NULL);
        size_t weakest = 0;
        for (size_t model = 0; model < scores.count; model++)
            weakest = shares[weakest] == 0 || (shares[model] > 0 && shares[model] < shares[weakest])
                          ? model
                          : weakest;
        if (left <= most && shares[weakest] >= MIN_SHARE)
            break;
        shares[weakest] = 0;
    }
    improve_shares(&stack, shares, mixed_logs);
    return !context_failed(context);
}
