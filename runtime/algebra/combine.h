// Sums and products of automata. Operands may have different alphabets, which unite.
#pragma once

#include "runtime/model/automaton.h"

// The reachable pairs of states; the weights of a word multiply. Two acceptors give an acceptor. Beside a
// model an acceptor is determinised first, so that a word with many paths counts once.
Automaton *automaton_intersect(Context *context, const Automaton *a, const Automaton *b);

// The two side by side: the sum of two models, or the union of two acceptors.
Automaton *automaton_add(Context *context, const Automaton *a, const Automaton *b);

// Multiplies the initial weights of a model.
Automaton *automaton_scale(Context *context, const Automaton *model, Number factor);

// a - b, for two models.
Automaton *automaton_subtract(Context *context, const Automaton *a, const Automaton *b);

// Whether a product of deterministic factors can reach a state from which it cannot stop, although each
// factor alone could. Only one of up to 64 factors and 20,000 states is examined, and a larger one gives
// false.
bool product_gets_stuck(Context *context, const Machine *product, bool *stuck);

// The co-emission product, kept as factors. Beside a model, an acceptor is determinised and trimmed.
Machine *coemission_product(Context *context, const Machine *a, const Machine *b);
