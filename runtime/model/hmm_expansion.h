// An HMM without its silent states, and as an explicit automaton. For hmm.c.
#pragma once

#include "runtime/model/hmm.h"

// Lends the transitions with the silent states bypassed, which may square their number. To stop is to move to
// one more state, the end. They are worked out when first asked for, which the trellis never does.
const Automaton *hmm_moves(Context *context, const Hmm *hmm);

Automaton *hmm_expand(Context *context, const Hmm *hmm, bool on_transitions);
