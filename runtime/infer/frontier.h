// The states that a prefix leads to, with their weights: the forward algorithm on any machine, through the
// stepping interface. A step costs the arcs that it touches.
#pragma once

#include "runtime/model/stepper.h"

typedef struct {
    KeyTable keys;
    VECTOR(Number) weights;
} StateWeights;

typedef struct {
    uint32_t source, target;
    Number weight;
} FrontierMove;

// Start one as `SCOPED(Frontier) frontier = {{context, machine, exact}};`.
typedef struct {
    Stepper stepper;
    StateWeights current, next;
    // Exact weights are kept as whole numbers over this, since reducing long fractions at every step would
    // cost far more than the arithmetic itself.
    Number denominator;
    VECTOR(FrontierMove) moves;
} Frontier;

// Goes back to the start, and reads the word.
bool frontier_read(Frontier *frontier, Word word);

// The same, but the weights are right only in proportion to each other, which keeps exact ones short wherever
// their ratios are.
bool frontier_read_in_proportion(Frontier *frontier, Word word);

// Follows one more symbol, or with END_OF_WORD multiplies by the stopping weights.
bool frontier_advance(Frontier *frontier, Symbol symbol);

// The sum of the weights. With `worths`, for a machine whose keys are states, each times that of its state.
Number frontier_total(const Frontier *frontier, const Number *worths);

void frontier_clear(Frontier *frontier);
DEFINE_SCOPED_VALUE(Frontier, frontier_clear)
