// Looks for a word that the first side has and the second lacks, which makes kl and cross-entropy infinite.
//
// It searches breadth first through the pairs of a state of the first and a set of states of the second, and
// so finds a shortest word. There may be exponentially many sets.
#pragma once

#include "runtime/measure/distances/side.h"

// Sets the comparison's `missed` or `misses_nothing`, unless the work runs out first.
bool find_missed_word(Context *context, Comparison *comparison);
