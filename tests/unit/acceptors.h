// Random acceptors for the tests, and the slow but plain truth about them.
#pragma once

#include "tests/unit/machines.h"

// Up to that many states, drawn from the context's stream, perhaps with ε-transitions and with any starts.
Automaton *some_nfa(Context *context, uint32_t max_states, size_t symbol_count);

// Follows every path at once, on a bit for each of at most 64 states.
bool accepts_by_paths(const Automaton *acceptor, Word word);

// The answer of machines_equal().
bool are_equal(Context *context, const Automaton *a, const Automaton *b);

// Whether the counterexample is just that row of the words. For a row past the last, whether it is none of
// them.
bool counterexample_is(Context *context, const Automaton *a, const Automaton *b, const Sample *words,
                       size_t row);
