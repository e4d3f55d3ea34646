// Sums and products of automata. Operands may have different alphabets, which unite.
#pragma once

#include "runtime/model/automaton.h"

// The reachable pairs of states; the weights of a word multiply. Two acceptors give an acceptor. Beside a
// model an acceptor is determinised first, so that a word with many paths counts once.
Automaton *automaton_intersect(Context *context, const Automaton *a, const Automaton *b);

// The two side by side: the sum of two models, or the union of two acceptors.
Automaton *automaton_add(Context *context, const Automaton *a, const Automaton *b);

// As adding one or more from left to right, in time linear in the result.
Automaton *automaton_sum(Context *context, Automaton *const *terms, size_t count);

// Multiplies the initial weights of a model.
Automaton *automaton_scale(Context *context, const Automaton *model, Number factor);

// a - b, for two models.
Automaton *automaton_subtract(Context *context, const Automaton *a, const Automaton *b);

// The co-emission product, kept as factors, whose order and grouping do not matter. Acceptors are
// determinised, and beside a model their intersection is trimmed.
Machine *coemission_product(Context *context, const Machine *a, const Machine *b);
