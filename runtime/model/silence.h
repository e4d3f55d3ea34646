// The silent states of an HMM, and how weight flows among them between one symbol and the next. They are
// visited in topological order (Durbin et al. 1998, section 3.4), so a row of a trellis costs only their
// transitions. A cycle of them is summed by Gaussian elimination, whose operations become steps too.
#pragma once

#include "runtime/model/automaton.h"

// The weight of the target gains that of the source times this one. They may be the same state.
typedef struct {
    State source, target;
    Number weight, float_weight;
} SilentStep;

typedef struct {
    bool *is_silent;   // For each state; NULL if none is.
    IndexVector order; // The silent states, with no transition leading back except within a cycle.
    // With E the transitions among silent states, these multiply a row vector by (1 - E)⁻¹. In reverse order,
    // and from target to source, they do the same for a column vector.
    VECTOR(SilentStep) steps;
} Silence;

// `weights` are those of the arcs of `transitions`. `is_silent` is copied, and may be NULL. A cycle whose sum
// diverges is an error, which has `state` set.
bool silence_find(Context *context, const Automaton *transitions, const Weights *weights,
                  const bool *is_silent, Silence *silence);
void silence_clear(Silence *silence);
DEFINE_SCOPED_VALUE(Silence, silence_clear)

// Takes the steps on a vector that has a weight for each state.
void silence_spread(const Silence *silence, Number *weights, bool exact, bool backwards);
