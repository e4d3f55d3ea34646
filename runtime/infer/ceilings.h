// For each state of a trimmed model, a weight that no one word from there exceeds, in absolute value.
//
// Any u will do for which u(p) >= |F(p)| and, for every symbol, u(p) >= Σ |M_a(p, q)|·u(q). It is found by
// raising u from 0 until nothing changes, as in Bellman and Ford's algorithm. In a deterministic model that
// is the weight of the best word itself.
#pragma once

#include "runtime/model/automaton.h"

typedef struct {
    Number *weights;
    uint32_t *lengths; // No shorter word from the state has the full weight.
} Ceilings;

// It is an error if the weights of words have no bound that can be found.
bool ceilings_find(Context *context, const Automaton *model, bool exact, Ceilings *ceilings);

void ceilings_clear(Ceilings *ceilings);
DEFINE_SCOPED_VALUE(Ceilings, ceilings_clear)

// The same as number_compare(), but floats that agree to about 12 digits are equal. The same product, taken
// in another order, then ties with itself.
int compare_weights(Number a, Number b);
