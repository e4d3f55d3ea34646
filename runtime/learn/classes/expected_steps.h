// What a class would count in infinitely many words of a model, as a sample of steps (see Sample). Counting
// or fitting that gives the member of the class with the least divergence from the model.
#pragma once

#include "runtime/learn/classes/learner.h"

// A row for each arc and stop of the machine's product with the class: a shortest word to it, and the
// expected number of times that a word takes it. With `options->boolean` that is just 1, and any language
// will do.
Sample *expected_steps_in(Context *context, const Machine *source, const ModelClass *model_class,
                          const ClassOptions *options);
