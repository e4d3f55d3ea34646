// Constructions that are worth having only while they are small. Each is false only after an error; if the
// result would be too large it is left NULL, and the caller goes on with the model as it is.
#pragma once

#include "runtime/model/automaton.h"

// A context for such a trial, with at most that many states, which sends no messages.
Context attempt_context(const Context *context, double max_states);

// True if the trial ended well or at a limit. Any other error is taken over.
bool attempt_ended(Context *context, const Context *attempt);

// An explicit automaton, in about a second at most. One that is explicit already always comes back.
bool attempt_expansion(Context *context, const Machine *model, Automaton **expanded);

// The trimmed model of the words of just that length, with a state for each position and state. The words of
// an endless model get the weight that they have as prefixes.
bool attempt_unrolling(Context *context, const Machine *model, size_t length, Automaton **unrolled);
