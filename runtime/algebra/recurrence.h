// With negative weights, cycles that diverge may cancel, as in A - A. The sum is then taken length by length.
#pragma once

#include "runtime/model/automaton.h"

// Call it with the error of the ordinary method in the context: that stands unless the sum does converge.
// The weights of the lengths obey a linear recurrence, which Berlekamp and Massey's algorithm finds and
// Schur and Cohn's test examines, both exactly. It takes models of up to 60 states.
bool mass_despite_cycles(Context *context, const Automaton *model, Number *mass);
