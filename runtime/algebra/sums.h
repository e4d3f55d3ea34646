// Sums over all words, by solving the linear system one strongly connected component at a time, so that
// acyclic input costs linear time. Exact on exact input. A sum that diverges is an error.
#pragma once

#include "runtime/model/automaton.h"

// The weight of all words.
bool automaton_mass(Context *context, const Automaton *model, Number *mass);

// For each state, the weight of all ways to finish from it: (1 - ΣM_a)⁻¹·F. It is 0 for a state that lies
// on no accepting path. The array is for numbers_free().
Number *completion_weights(Context *context, const Automaton *model);

// For each state, the weight of all ways to arrive in it: I·(1 - ΣM_a)⁻¹, which in a consistent PFA is the
// expected number of visits. It too is 0 for a state that lies on no accepting path.
Number *arrival_weights(Context *context, const Automaton *model);
