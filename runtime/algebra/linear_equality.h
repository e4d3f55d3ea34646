// Equality of models by linear algebra. A model gives every word the weight 0 if it does so for the words of
// a basis of its forward vectors, which has at most one word for each state. See span/ for the costs.
#pragma once

#include "runtime/algebra/trail.h"
#include "runtime/model/automaton.h"

// The shortest word whose weight is not 0, and the first such in the order of the alphabet.
bool first_nonzero_word(Context *context, const Automaton *model, Witness *witness);

// The same for the difference of two models over one alphabet.
bool first_differing_word(Context *context, const Automaton *a, const Automaton *b, Witness *witness);
