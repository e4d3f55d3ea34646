// Picks the penalty of a fit by the likelihood of held-out words.
#pragma once

#include "runtime/learn/classes/class.h"
#include "runtime/model/sample.h"

// Walks the scale ... 0.3, 1, 3, 10 ... from 1, for as long as the score improves, each fit starting from the
// one before. A fifth of the words are held out; in a small sample, each fifth in turn. The split is fixed.
// The words are those of a traced structure of the class.
bool choose_penalty(Context *context, const ModelClass *model_class, const Sample *words, double *penalty);
