// The span of an exact model's forward vectors. Eliminating with fractions would make them grow with every
// step, though the reduced basis at the end is usually small. So that basis is found modulo primes, put
// together by the Chinese remainder theorem, read as fractions, and then proved right in exact arithmetic.
#pragma once

#include "runtime/algebra/trail.h"
#include "runtime/model/automaton.h"

// An equal model whose forward vectors span its whole space: the model itself if they do already.
// See echelon_project() for `keeps_sums`.
Automaton *exact_forward_reduce(Context *context, const Automaton *model, bool keeps_sums);

// The states that it would have, unless the first prime is unlucky, without the cost of the fractions.
bool exact_forward_rank(Context *context, const Automaton *model, size_t *at_least);

// Both that a word's weight is not 0 and that there is no such word are certain. The word is the first,
// unless a prime of 50 bits happens to divide the weight of an earlier one.
bool exact_first_nonzero_word(Context *context, const Automaton *model, Witness *witness);
