// Automata in DOT: our own drawings, and those of AALpy, LearnLib and the textbooks, in which an arrow from
// an unseen node marks the start and a double circle a final state.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/model/machine.h"

// An acceptor, a weighted automaton or an HMM. A Markov chain is an HMM of floats whose states emit their
// labels. Machines with outputs or actions, and drawings that leave something out, are refused by name.
Machine *read_dot(Context *context, const LineReader *lines);
