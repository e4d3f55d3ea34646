// The trellis written out: a row for each position from 0 to the word's length, and a column for each state
// of an explicit automaton or an HMM.
#pragma once

#include "runtime/infer/trellis.h"

// Each array is for numbers_free(), and holds floats that do not underflow unless `exact`. The first is from
// a trellis that has read the word and kept its weights.
Number *trellis_table(const Trellis *trellis, Word word);
Number *forward_table(Context *context, const Machine *model, Word word, bool exact);
Number *viterbi_table(Context *context, const Machine *model, Word word, bool exact);
Number *backward_table(Context *context, const Machine *model, Word word, bool exact);

// Their product over the word's probability, which must not be 0.
Number *posterior_table(Context *context, const Machine *model, Word word, bool exact);

// Whether the fractions stay short enough for exact tables to be quick.
bool suits_exact_trellis(const Machine *model, Word word);

// The same without weights, and with ε-transitions: whether the symbols before the position lead to the
// state, or those after it lead from there to a final state.
bool *trellis_reach(const Trellis *trellis, Word word);
bool *forward_reach(Context *context, const Automaton *automaton, Word word);
bool *backward_reach(Context *context, const Automaton *automaton, Word word);
