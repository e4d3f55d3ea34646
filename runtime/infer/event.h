// The probability of an event: that the word is in a regular language.
#pragma once

#include "runtime/model/machine.h"

// The weight of the acceptor's words of that length, or with ANY_LENGTH of all. An endless model needs a
// length, and weighs the words as prefixes. Floats do not underflow. The caller owns the weight.
bool event_weight(Context *context, const Machine *model, const Machine *acceptor, size_t length,
                  Number *weight);
