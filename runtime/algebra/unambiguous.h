// An acceptor in which counting paths is counting words.
#pragma once

#include "runtime/model/automaton.h"

// An equal acceptor with no ε-transition and one accepting path for each word: the minimal DFA, or if that is
// large and the reversed language's is not, that one read backwards.
Automaton *automaton_unambiguous(Context *context, const Automaton *acceptor);
