// Which words a machine allows at all. For a model those are the words whose weight is not 0, and for an
// endless one the words that it can begin with. Time is linear in the arcs unless a function says otherwise.
#pragma once

#include "runtime/model/automaton.h"

// As automaton_trim(), but an endless model, which has no accepting path, keeps the states that it reaches.
Automaton *automaton_prune(Context *context, const Automaton *automaton);

// Whether paths of opposite signs may give a word the weight 0.
static inline bool paths_may_cancel(const Automaton *automaton) {
    return automaton->has_negative_weights && !automaton->machine.is_deterministic;
}

// The acceptor with the same states and arcs. Its words are those that have a path.
Automaton *automaton_outline(Context *context, const Automaton *automaton);

// The same, but a model whose paths may cancel is refused.
Automaton *automaton_support(Context *context, const Automaton *automaton);

// Where paths may cancel, this costs as much as comparing two models.
bool automaton_is_empty(Context *context, const Automaton *automaton, bool *empty);

// Whether some cycle reads a symbol.
bool automaton_has_cycle(Context *context, const Automaton *automaton, bool *has_cycle);

// Where paths may cancel and there is a cycle, this is an error.
bool automaton_is_finite(Context *context, const Automaton *automaton, bool *finite);

// A PFA or acceptor whose every state lies on an accepting path, or an HMM that can reach all of its states.
bool machine_is_consistent(Context *context, const Machine *machine, bool *consistent);

// How far each state is from a final one. One that is all zeros is empty.
typedef struct {
    uint32_t *lengths; // Of the shortest ending, or NO_INDEX.
    IndexVector order; // The states that have an ending, nearest first.
} EndDistances;

bool end_distances_find(Context *context, const Automaton *automaton, EndDistances *distances);
void end_distances_clear(EndDistances *distances);
DEFINE_SCOPED_VALUE(EndDistances, end_distances_clear)
