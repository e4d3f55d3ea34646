// Finds the tier of a tier-based strictly local pattern from positive words.
//
// A tier is worth as much as the gaps that show on it, and that neighbours do not explain. For each context
// on the tier and each next symbol of it, the count O is set beside the count E that a bigram model expects
// there. A pair with O < E adds its Poisson deviance, E - O + O log(O/E), less a threshold for chance. So a
// few exceptions only weaken a gap. The search adds or drops a symbol at a time, from the whole alphabet and
// from the best pairs.
#pragma once

#include "runtime/model/sample.h"

// The whole alphabet, with a note, if no tier has such a gap.
Names *find_tier(Context *context, const Sample *words, uint32_t k);
