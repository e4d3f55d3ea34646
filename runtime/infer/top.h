// The likeliest words of a model, each with the sum over all its paths.
//
// A best-first search over prefixes, ranked by the ceilings of ceilings.h, or in a model too large to expand
// by their probabilities. In a deterministic model it opens only prefixes of the words that it returns. In
// others the problem is NP-hard (Casacuberta and de la Higuera 2000), so the search gives up, with an error,
// after a fixed amount of work.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// At most `count` words of positive weight, with those weights, which are exact if the model is. Of equal
// ones the shorter comes first, and then the first in the order of the alphabet. An endless model needs a
// length.
Sample *top_words(Context *context, const Machine *model, size_t count, size_t length);
