// Reversal, concatenation and star. Acceptors are joined by ε-transitions, in linear time. Models have none,
// so each of their final states gets a copy of the first arcs of what follows. An endless model is refused.
#pragma once

#include "runtime/model/automaton.h"

// Gives each word the weight of its mirror image.
Automaton *automaton_reverse(Context *context, const Automaton *automaton);

// Gives a word the sum of a(u)·b(v) over the ways to cut it into uv; two PFAs give a PFA. Beside a model, an
// acceptor gives its words the weight 1. Alphabets unite.
Automaton *automaton_concatenate(Context *context, const Automaton *a, const Automaton *b);

// The sum of the concatenations of 0, 1, 2, ... copies. It is an error if the weight of the empty word makes
// that diverge.
Automaton *automaton_star(Context *context, const Automaton *automaton);
