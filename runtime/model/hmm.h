// Hidden Markov models that emit in a state (HMM) or on a transition (HMMT), and Markov chains, whose states
// emit their own names. One without final states is endless, and weighs prefixes. One with them is a
// distribution over words. An unnormalized one whose rows do not sum to 1 is neither: like a "wfa" it gives
// each word a weight, and if it has no final state, a word may end after any emission.
#pragma once

#include "runtime/model/builder.h"
#include "runtime/model/silence.h"

typedef struct {
    Machine machine;
    // The states, their names, the initial and stopping probabilities and A(p, q), over the one symbol 0.
    Automaton *transitions;
    // B(p, a) as an arc p -a-> p, or in an HMMT B(p, a, q) as an arc p -a-> q. It has no start.
    Automaton *emissions;
    // Only in an HMMT, which is no smaller than its PFA: that PFA.
    Automaton *joint;
    Silence silence;
    bool is_chain, is_unnormalized; // As it was written.
    bool has_finals;
    _Atomic(Automaton *) moves; // See hmm_moves().
} Hmm;

// NULL if the machine has another form.
static inline const Hmm *as_hmm(const Machine *machine) {
    return machine_form(machine) == FORM_HMM ? (const Hmm *)machine : NULL;
}

static inline void hmm_release(Hmm *hmm) {
    machine_release(AS_MACHINE(hmm));
}

DEFINE_SCOPED(Hmm, hmm_release)

static inline bool hmm_is_silent(const Hmm *hmm, State state) {
    return hmm->silence.is_silent && hmm->silence.is_silent[state];
}

// Whether it is Rabiner's: every state emits, none stops, and every row is a distribution.
static inline bool is_plain_hmm(const Hmm *hmm) {
    return !hmm->has_finals && !hmm->is_unnormalized && !hmm->silence.is_silent;
}

typedef struct {
    bool emits_on_transitions; // Which excludes the others.
    bool is_chain; // It is given no emissions or alphabet, and without a start it starts anywhere.
    bool is_unnormalized;
    const bool *is_silent; // Optional and borrowed: one for each state.
} HmmOptions;

static inline HmmOptions hmm_options(const Hmm *hmm) {
    return (HmmOptions){hmm->joint != NULL, hmm->is_chain, hmm->is_unnormalized, hmm->silence.is_silent};
}

// Makes an HMM from two builders, filled as the fields above describe, whose weights are not WEIGHTS_NONE.
// The names of the states are those of `transitions`. Unless it is unnormalized, it checks that every row is
// a distribution. An error about a state has `state` set.
Hmm *hmm_finish(Context *context, Builder *transitions, Builder *emissions, const Names *alphabet,
                HmmOptions options);
