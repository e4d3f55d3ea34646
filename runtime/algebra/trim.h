// Which states matter. Time is linear in the arcs.
#pragma once

#include "runtime/model/automaton.h"

// The arcs by target: those into q are arcs[rows[q]] to arcs[rows[q + 1] - 1], and come from sources[...].
typedef struct {
    uint32_t *rows, *arcs;
    State *sources;
} IncomingArcs;

// The first half of a counting sort of the arcs by target. Place each arc at rows[target + 1]++, and those
// into q end up from rows[q] to rows[q + 1] - 1.
uint32_t *count_incoming_arcs(Context *context, const Automaton *automaton);

bool incoming_arcs_find(Context *context, const Automaton *automaton, IncomingArcs *incoming);
void incoming_arcs_clear(IncomingArcs *incoming);
DEFINE_SCOPED_VALUE(IncomingArcs, incoming_arcs_clear)

// A flag for each state: it can be reached from a start; it can reach a final state; both.
bool *reachable_states(Context *context, const Automaton *automaton);
bool *live_states(Context *context, const Automaton *automaton);
bool *useful_states(Context *context, const Automaton *automaton);

// Only the states on an accepting path, which may be none.
Automaton *automaton_trim(Context *context, const Automaton *automaton);
