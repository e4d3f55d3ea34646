// Among HMMs, HMMTs and PFAs that never stop. Each keeps every prefix probability.
#pragma once

#include "runtime/model/hmm.h"

// An HMM, or with `emits_on_transitions` an HMMT, from any endless model.
Machine *hmm_from_machine(Context *context, const Machine *machine, bool emits_on_transitions);

// The explicit PFA of any stochastic model.
Automaton *pfa_from_machine(Context *context, const Machine *machine);
