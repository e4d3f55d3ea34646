// Small automata and samples for the tests, and the slow but plain truth about them.
#pragma once

#include "runtime/model/builder.h"
#include "runtime/model/sample.h"
#include "tests/unit/support.h"

// The first `count` of a, b, c, ...
Names *letters(Context *context, size_t count);

// From entries such as "start 0 1; 0 a 1 1/2; final 1 1", where states are numbers, symbols are letters,
// "_" is an ε-transition, and a weight of 1 may be left out.
Automaton *automaton_from(Context *context, WeightKind weights, size_t symbol_count, const char *entries);

// From words separated by spaces, with "_" for the empty one, over the first letters.
Sample *sample_from(Context *context, size_t symbol_count, const char *words);

// Every word up to that length, shortest first.
Sample *all_words(Context *context, size_t symbol_count, size_t max_length);

// An exact PFA with small fractions, drawn from the context's stream. Every state stops with at least 1/40,
// unless `endless`; some may be unreachable.
Automaton *some_pfa(Context *context, uint32_t states, size_t symbol_count, bool deterministic, bool endless);

// The sum over every path, one by one. With `prefix`, every state stops with 1. No ε-transitions.
Number weight_by_paths(const Automaton *automaton, Word word, bool prefix);
