// A model times a second weighted automaton, over their sum: Bayes's rule for a prior and a likelihood. It is
// a PFA on the pairs of their states, but only the backward weight of each pair is stored. So a question
// about a few words, such as `top`, never builds the arcs of a large prior's product.
#pragma once

#include "runtime/model/automaton.h"

// Both are over one alphabet, with no ε-transition and no negative weight. It is NULL with no error if the
// prior has a cycle, or if the sum is 0.
Machine *posterior_create(Context *context, const Automaton *prior, const Automaton *likelihood);
