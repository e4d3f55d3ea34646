// Equality of two deterministic machines in nearly linear time: Hopcroft and Karp's algorithm (1971), with a
// ratio on each link of the union-find so that it serves models too. It steps through compact models without
// expanding them, so a short counterexample is found at once.
#pragma once

#include "runtime/algebra/trail.h"
#include "runtime/model/machine.h"

// The first of the shortest words on which they differ, numbered by `alphabet`, which holds both of theirs.
bool deterministic_difference(Context *context, const Machine *a, const Machine *b, const Names *alphabet,
                              Witness *witness);
