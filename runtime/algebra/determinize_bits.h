// The subset construction for an acceptor so small that a set of its states is one machine word. It gives
// just what automaton_determinize() does, without names, several times faster.
#pragma once

#include "runtime/model/automaton.h"

enum { MAX_STATES_IN_BITS = 64 };

Automaton *determinize_in_bits(Context *context, const Automaton *acceptor);
