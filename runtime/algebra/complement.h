// What an acceptor rejects. Each of these determinises it first.
#pragma once

#include "runtime/model/automaton.h"

// A DFA with an arc for every state and symbol. The missing ones lead to a new state, named "sink".
Automaton *automaton_complete(Context *context, const Automaton *acceptor);

// The same, with another name for that state.
Automaton *automaton_complete_as(Context *context, const Automaton *acceptor, const char *sink);

// A complete DFA of the other words over its own alphabet.
Automaton *automaton_complement(Context *context, const Automaton *acceptor);

// An acceptor or a model, kept off the language, over the united alphabet. Only the sets of the acceptor's
// states that words of `a` reach are built, and it is never completed.
Automaton *automaton_difference(Context *context, const Automaton *a, const Automaton *acceptor);
