// Taking the choices out of an acceptor.
#pragma once

#include "runtime/model/automaton.h"

// Rabin and Scott's subset construction: the reachable sets of states but the empty one, breadth first. Up to
// 2^n of them exist, so it may stop at the state limit. Those of a small result are named like {p,q}.
// What is deterministic comes back as it is; any other model is refused, with the reason.
Automaton *automaton_determinize(Context *context, const Automaton *acceptor);

// Puts two automata whose weights are to be multiplied over the union of their alphabets. Beside a model an
// acceptor is determinised, so that a word with many paths counts once.
bool align_operands(Context *context, const Automaton *a, const Automaton *b, Automaton **left,
                    Automaton **right);
