// The quickest way to find two machines equal: they are written the same, as a saved one and its reloaded
// copy are. It takes linear time, and never expands a compact model.
#pragma once

#include "runtime/model/machine.h"

// The same form, alphabet, states in the same order, and arcs; or such factors in any order. Floats may
// differ by WEIGHT_TOLERANCE. False proves nothing.
bool machines_identical(const Machine *a, const Machine *b);
