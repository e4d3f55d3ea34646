// Quick looks at a product, which spare writing it out.
#pragma once

#include "runtime/model/factored.h"

// Counts the states that random walks meet, and stops once there are more than the limit or the walks no
// longer find many. A breadth-first search would follow every arc of a good part of those states first,
// which takes many times the time and memory.
bool probe_state_count(Context *context, const Factored *product, size_t limit, size_t *at_least);

// Whether the product is a PFA that never stops, as it can be even if each factor may. The search ends at the
// first state that stops or is a dead end, and takes a product past 20,000 states to have one.
bool probe_endlessness(Context *context, const Factored *product, bool *is_endless);
