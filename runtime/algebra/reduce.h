// The equal model with the fewest states, by Schützenberger's reduction (1961): first to a basis of the
// backward vectors, then to one of the forward vectors. At worst it takes symbols · states³ steps.
#pragma once

#include "runtime/model/automaton.h"

// A trimmed model that has no state to spare comes back as it is. Otherwise the weights may be negative, but
// the rows of a PFA still sum to 1. An endless model whose smallest form is no PFA is an error.
//
// On floats the result is checked against the model, so it is equal, but rounding may leave it more states
// than the fewest.
Automaton *automaton_reduce(Context *context, const Automaton *model);
