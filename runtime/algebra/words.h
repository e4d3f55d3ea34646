// From an automaton to a list of its words, and back.
#pragma once

#include "runtime/model/automaton.h"
#include "runtime/model/sample.h"

// The words that have a path, up to a length: shortest first, and then in the order of the alphabet. It
// visits only prefixes of those words. More prefixes than the state limit are an error.
Sample *automaton_words(Context *context, const Automaton *automaton, size_t max_length);

// The same for any machine. The short words of a deterministic product or n-gram model need no expansion.
Sample *machine_words(Context *context, const Machine *machine, size_t max_length);

// The prefix tree of the rows, as a DFA. Negative rows and rows of weight 0 are left out.
Automaton *sample_support(Context *context, const Sample *sample);
