// Whether two machines are equal, and where they differ. Alphabets unite, and do not count by themselves.
//
// Acceptors are equal when their languages are. Models are equal when every word has the same weight: exactly
// if both are exact, and else to a relative 1e-9. Endless models are compared by their prefix probabilities.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// An acceptor never equals a model, and an endless model equals only another.
bool machines_equal(Context *context, const Machine *a, const Machine *b, bool *equal);

// Whether `larger` accepts every word of `smaller`.
bool acceptor_includes(Context *context, const Machine *larger, const Machine *smaller, bool *included);

// No row if they are equal. Else one: the shortest word on which they differ, and the first such in the order
// of the united alphabet. Machines of two kinds that are never equal are an error.
Sample *machines_counterexample(Context *context, const Machine *a, const Machine *b);
