// Cross-entropy, kl and Hellinger's distance in closed form, for deterministic models; the first model of a
// cross-entropy may be any.
//
// From a pair of states, the measure is that between the two choices of what comes next, plus the measure
// from each next pair times the probability of going there. That is one linear system on the reachable pairs,
// and the same sum as that of expected arc counts (Carrasco 1997). For the square of Hellinger's distance the
// geometric mean of the two probabilities takes the place of the first. No term is negative, so nothing
// cancels.
#pragma once

#include "runtime/measure/distances/side.h"

// `*done` stays false if there is no such form, or there are too many pairs.
bool sum_by_chain_rule(Context *context, const Comparison *comparison, Number *total, bool *done);
