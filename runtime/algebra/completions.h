// What a prefix weighs is the weight of the words that start with it. In a PFA that surely stops, that is
// its forward weight. Anywhere else each state's share must be multiplied by the weight of all ways to finish
// from there, or equal models would give different answers.
#pragma once

#include "runtime/model/builder.h"

// Lends those weights, or NULL where they are all 1, as they are taken to be in an endless model. A compact
// model that needs them is replaced by its expansion; if that is too large, they are assumed to be 1, with a
// warning. The machine remembers the answer, so only one thread may ask.
bool find_completions(Context *context, const Machine **model, const Number **weights);

// builder_finish() for weights that were typed or read, and may have been rounded. They make a PFA if it is
// promised, or if the rounding is harmless. There may be ε-transitions among them.
Automaton *finish_as_typed(Context *context, Builder *builder, const Names *alphabet);
