// Says why an automaton is not what it was declared to be. The error has `state`, `arc` and `other_arc`
// set where they apply.
#pragma once

#include "runtime/model/automaton.h"

bool check_dfa(Context *context, const Automaton *automaton);
bool check_pfa(Context *context, const Automaton *automaton);

// False, with the error set, unless the sum is 1. `what` is as in "the probabilities leaving q1".
bool check_sums_to_one(Context *context, Number sum, const char *what, ...) PRINTF_LIKE(3);

// Adds one more way out to the hint of the error.
void extend_hint(Context *context, const char *way_out);
