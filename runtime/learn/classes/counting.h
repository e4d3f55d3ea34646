// Learning by counting each factor on its own. For one DFA that is the maximum of the likelihood; for a
// product it is not. Time is linear in the symbols of the sample times the factors, and the result is exact
// if the weights and the smoothing are.
#pragma once

#include "runtime/learn/classes/structure.h"

// Each state's counts, with `smoothing` added to every event that it allows, divided by their sum.
Machine *count_frequencies(Context *context, Structure *structure, Number smoothing);

// The same for piecewise factors that are uniform until their last state (Heinz and Rogers 2010).
Machine *count_last_states(Context *context, Structure *structure, Number smoothing);

// The acceptor of the arcs and stops that were used: the smallest language of the class around the sample.
Machine *keep_used_steps(Context *context, Structure *structure);
