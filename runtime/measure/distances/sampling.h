// Estimates what the words that an enumeration left open add to a measure.
//
// As many words are drawn from each side, and one in an open subtree counts as its term over its probability
// of being drawn. Outside the logarithmic measures that ratio is bounded. The interval has the shape of
// Bernstein's inequality: a multiple of the standard error, plus room for a kind of word too rare to have
// been drawn.
#pragma once

#include "runtime/measure/distances/enumeration.h"

// Draws until the tolerance is met or the work is done. If too few words can be drawn for that, the estimate
// is left as it is.
bool sample_the_rest(Context *context, const Enumeration *enumeration, double work, Estimate *estimate);
