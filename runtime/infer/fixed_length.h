// Words of one length from a model that stops, each in proportion to its weight. It expands the model, and
// keeps for each state and each number of symbols still to come the weight of all ways to finish.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

Sample *generate_fixed_length(Context *context, const Machine *model, size_t count, size_t length,
                              uint64_t seed);
