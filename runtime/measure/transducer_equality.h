// Whether two transducers give every pair of words the same weight. That is undecidable for relations
// (Griffiths 1968). So they are equal if they align every pair alike, and unequal if a pair shows it; else it
// is an error.
#pragma once

#include "runtime/model/automaton.h"

bool transducers_equal(Context *context, const Automaton *a, const Automaton *b, bool *equal);
