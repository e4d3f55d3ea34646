// The forward and backward algorithms without weights: which states a word reaches. Empty moves are followed.
#pragma once

#include "runtime/model/automaton.h"

// Whether some path spells the word from a start to a final state.
bool automaton_accepts(Context *context, const Automaton *automaton, Word word, bool *accepted);

// A row for each position from 0 to the word's length, with a flag for each state: the symbols before the
// position lead to it, or those after it lead from it to a final state.
bool *forward_reach(Context *context, const Automaton *automaton, Word word);
bool *backward_reach(Context *context, const Automaton *automaton, Word word);
