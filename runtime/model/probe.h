// A quick proof that a product of deterministic factors is too large to write out.
#pragma once

#include "runtime/model/factored.h"

// Counts the states that random walks meet, and stops once there are more than the limit or the walks no
// longer find many. A breadth-first search would follow every arc of a good part of those states first,
// which takes many times the time and memory.
bool probe_state_count(Context *context, const Factored *product, size_t limit, size_t *at_least);
