// The smallest equal deterministic automaton, in O(arcs · log states) time once it is deterministic.
#pragma once

#include "runtime/model/automaton.h"

// An acceptor is determinised first; a nondeterministic model is refused. The result has no dead state, so
// the empty language has none at all, but an endless model keeps all that it reaches. States come in
// breadth-first order. If the input is deterministic, each keeps the name of the first that it stands for.
//
// States of a model merge when their weights for every ending are proportional: floats to a relative 1e-12.
Automaton *automaton_minimize(Context *context, const Automaton *automaton);
