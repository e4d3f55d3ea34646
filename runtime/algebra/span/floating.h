// The span of a float model's forward vectors: the search of modular.h, with pivots chosen by size. An entry
// counts as 0 when it is tiny beside the terms that were added up to make it, and not beside other entries.
// So the scale of a state does not matter.
#pragma once

#include "runtime/algebra/trail.h"
#include "runtime/model/automaton.h"

// As exact_forward_reduce(), where `tolerance` says what is tiny.
Automaton *float_forward_reduce(Context *context, const Automaton *model, double tolerance, bool keeps_sums);

// The first word tried whose positive and negative paths differ by more than WORD_TOLERANCE. Its weight is
// computed from the word itself, so no rounding in the elimination can make up a witness.
bool float_first_nonzero_word(Context *context, const Automaton *model, Witness *witness);
