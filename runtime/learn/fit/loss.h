// The negative log-likelihood of a product as a function of its features' parameters, with its gradient and
// its curvature. Each costs one sweep of the context tree: the changes times the symbols.
#pragma once

#include "runtime/base/simd/lanes.h"
#include "runtime/learn/fit/tree.h"

typedef struct {
    FeatureBasis basis;
    ContextTree tree;
    bool keeps_zeros; // An event that a state never saw is ruled out, and not only one that it forbids.
    double *counts;   // For each parameter, how often the sample takes its event while its feature holds.
    bool *matters;    // For each parameter, whether its event is possible anywhere that its feature holds.

    size_t stride;         // The symbols and stopping, padded.
    int8_t *possible;      // A row for each context: all ones or all zeros, as a mask.
    double *probabilities; // A row for each context, at the point that was last evaluated.

    size_t part_count;
    double *table, *sums; // A row for each feature; the sums once for each part of the sweep.
    double *totals;       // For each part.
} Loss;

bool loss_create(Context *context, const Structure *structure, bool keeps_zeros, Loss *loss);
void loss_clear(Loss *loss);
DEFINE_SCOPED_VALUE(Loss, loss_clear)

static inline bool loss_rules_out(const Loss *loss, const Factor *factor, State state, uint32_t event) {
    return loss->keeps_zeros ? factor_find_step(factor, state, event) == NO_INDEX
                             : !factor_allows(factor, state, event);
}

bool loss_evaluate(Context *context, Loss *loss, const double *point, double *value, double *gradient);

// The Hessian at the point that was last evaluated, times a direction.
bool loss_hessian_product(Context *context, Loss *loss, const double *direction, double *product);
