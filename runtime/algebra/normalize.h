// Turning weights into a PFA. No weight may be negative.
#pragma once

#include "runtime/model/automaton.h"

// The trimmed PFA that gives each word its weight over the mass. It pushes the weights: with h the
// completion weights, an arc p -> q is scaled by h(q)/h(p), F(p) by 1/h(p) and I(p) by h(p)/mass.
Automaton *automaton_normalize(Context *context, const Automaton *model);

// Rescales each row, and the starts, on their own. A state with an empty row is removed first.
Automaton *automaton_normalize_rows(Context *context, const Automaton *model);
