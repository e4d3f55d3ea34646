// Whether a machine can reach a state from which it cannot stop: a trap, or a dead end of a product.
#pragma once

#include "runtime/model/machine.h"

typedef enum { NEVER_STUCK, GETS_STUCK, MAY_GET_STUCK } Liveness;

// Linear in an explicit automaton, where the answer is certain. A product is searched for about a second at
// most, and only if its factors do not settle the question one by one.
bool find_liveness(Context *context, const Machine *machine, Liveness *liveness);
