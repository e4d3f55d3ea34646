// Learning by counting each factor on its own. For one DFA that is the maximum of the likelihood; for a
// product it is not. Time is linear in the symbols of the sample times the factors, and the result is exact
// if the weights and the smoothing are.
#pragma once

#include "runtime/learn/classes/learner.h"
#include "runtime/learn/classes/structure.h"

// Each state's counts, with the smoothing added to every event that it allows, divided by their sum. With
// METHOD_LAST_STATES, a piecewise factor is uniform until its last state (Heinz and Rogers 2010). With
// `boolean`, it is the acceptor of the arcs and stops that were used: the smallest language of the class
// around the sample.
Machine *count_factors(Context *context, Structure *structure, const ClassOptions *options);
