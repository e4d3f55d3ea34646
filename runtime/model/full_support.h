#pragma once

#include "runtime/model/machine.h"

// True only if every word over the model's alphabet has a positive weight, as a prefix if the model is
// endless. It looks at each state on its own and never expands, so false proves nothing.
bool gives_every_word(const Machine *model);
