// Random words from a model. It never hangs: what cannot end is an error.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// `count` words over the model's alphabet; with a length, drawn from the words of just that length.
Sample *generate(Context *context, const Machine *model, size_t count, size_t length, uint64_t seed);

// The words of `count` free walks through a stochastic model, without those that meet a dead end or, given
// a length, have another. It never expands the model.
Sample *generate_surviving(Context *context, const Machine *model, size_t count, size_t length,
                           uint64_t seed);
