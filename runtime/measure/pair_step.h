// The float twin of one step of pair_matrix.h, X -> Σ_a A_a·X·B_aᵀ. It costs the arcs of each model times the
// states of the other.
#pragma once

#include "runtime/model/automaton.h"

typedef struct {
    State source, target;
    double weight;
} FloatArc;

// Set `a` and `b`, whose weights must be doubles, and leave the rest zero.
typedef struct {
    const Automaton *a, *b;
    FloatArc *b_arcs; // By symbol.
    uint32_t *symbol_starts;
    size_t task_count;
    double *scratch; // Two bands for each task.
} PairStep;

bool pair_step_prepare(Context *context, PairStep *step);
void pair_step_clear(PairStep *step);

DEFINE_SCOPED_VALUE(PairStep, pair_step_clear)

// A LinearOperator's function, whose data is the step.
bool pair_step_apply(Context *context, void *data, const double *matrix, double *product);
