// State merging from positive and negative examples. Each learner gives a DFA with no dead state that
// accepts every positive row and no negative one. Rows labelled "-" are negative, and the others positive;
// but beside rows labelled "+", a row without a label is no example. Weights other than 0 play no part.
#pragma once

#include "runtime/learn/learner.h"

// Oncina and García (1992): the first blue state merges with the first red one that the examples allow.
// It finds the minimal DFA of a language from any sample that includes a characteristic one.
// At worst the time is the nodes of the prefix tree, times the states and the arcs of the result.
Machine *learn_rpni(Context *context, const Sample *sample);

// Evidence-driven state merging (Lang, Pearlmutter and Price 1998): a blue state that can merge with none
// turns red; else the merge is made in which most labelled states meet. It needs fewer examples than RPNI,
// and tries every blue state at each step.
Machine *learn_edsm(Context *context, const Sample *sample);
