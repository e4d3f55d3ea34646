// Inclusion of acceptors, without determinising more than the question needs. The smaller one is never
// determinised. Two searches take turns, since each is quick where the other may take exponential time:
// forward through the sets of the larger one that words of the smaller reach, and backward keeping only the
// least sets (the antichains of De Wulf, Doyen, Henzinger and Raskin, 2006). The problem is PSPACE-complete,
// so both may meet the state limit.
#pragma once

#include "runtime/algebra/trail.h"
#include "runtime/model/automaton.h"

// The first of the shortest words that `smaller` accepts and `larger` rejects. They share an alphabet.
bool first_excluded_word(Context *context, const Automaton *larger, const Automaton *smaller,
                         Witness *witness);

// The same for the words that just one of them accepts.
bool first_unshared_word(Context *context, const Automaton *a, const Automaton *b, Witness *witness);
