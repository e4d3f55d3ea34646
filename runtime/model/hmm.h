// Hidden Markov models that emit in a state (HMM) or on a transition (HMMT). Neither ever stops.
#pragma once

#include "runtime/model/builder.h"

typedef struct {
    Machine machine;
    // The states, their names, the initial probabilities and A(p, q), as a PFA over the one symbol 0.
    Automaton *transitions;
    // B(p, a) as an arc p -a-> p, or in an HMMT B(p, a, q) as an arc p -a-> q. It has no start.
    Automaton *emissions;
    // Only in an HMMT, which is no smaller than its PFA: that PFA.
    Automaton *joint;
} Hmm;

// NULL if the machine has another form.
static inline const Hmm *as_hmm(const Machine *machine) {
    return machine_form(machine) == FORM_HMM ? (const Hmm *)machine : NULL;
}

static inline void hmm_release(Hmm *hmm) {
    machine_release(AS_MACHINE(hmm));
}

DEFINE_SCOPED(Hmm, hmm_release)

// Makes an HMM from two builders, filled as the fields above describe, whose weights are not WEIGHTS_NONE.
// The names of the states are those of `transitions`. It checks that every row is a distribution, and the
// error has `state` set.
Hmm *hmm_finish(Context *context, Builder *transitions, Builder *emissions, const Names *alphabet,
                bool emits_on_transitions);
