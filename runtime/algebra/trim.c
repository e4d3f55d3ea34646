#include "runtime/algebra/trim.h"

#include <string.h>

#include "runtime/model/rewrite.h"

void incoming_arcs_clear(IncomingArcs *incoming) {
    RELEASE_ALL(incoming->rows, incoming->arcs, incoming->sources);
    *incoming = (IncomingArcs){0};
}

uint32_t *count_incoming_arcs(Context *context, const Automaton *automaton) {
    SCOPED_MEMORY uint32_t *rows = ALLOCATE(context, (size_t)automaton->state_count + 2, uint32_t);
    for (uint32_t arc = 0; rows && arc < automaton->arc_count; arc++) {
        if (!keep_going_at(context, arc))
            return NULL;
        rows[automaton->targets[arc] + 2]++;
    }
    for (State state = 0; rows && state < automaton->state_count; state++)
        rows[state + 2] += rows[state + 1];
    return TAKE(rows);
}

bool incoming_arcs_find(Context *context, const Automaton *automaton, IncomingArcs *incoming) {
    uint32_t *rows = incoming->rows = count_incoming_arcs(context, automaton);
    incoming->arcs = ALLOCATE(context, automaton->arc_count, uint32_t);
    incoming->sources = ALLOCATE(context, automaton->arc_count, State);
    if (rows == NULL || incoming->arcs == NULL || incoming->sources == NULL)
        return false;
    for (State state = 0; state < automaton->state_count; state++) {
        FOR_EACH_ARC(arc, automaton, state) {
            if (!keep_going_at(context, arc))
                return false;
            uint32_t place = rows[automaton->targets[arc] + 1]++;
            incoming->arcs[place] = arc;
            incoming->sources[place] = state;
        }
    }
    return keep_going(context);
}

// Marks all that can be reached from the marked states.
static bool spread(Context *context, bool *marked, uint32_t count, const uint32_t *rows,
                   const State *neighbours) {
    SCOPED_MEMORY State *queue = ALLOCATE(context, count, State);
    if (queue == NULL)
        return false;
    uint32_t length = 0;
    for (State state = 0; state < count; state++)
        if (marked[state])
            queue[length++] = state;
    for (uint32_t next = 0; next < length; next++) {
        if (!keep_going(context))
            return false;
        for (uint32_t i = rows[queue[next]]; i < rows[queue[next] + 1]; i++) {
            if (!marked[neighbours[i]])
                queue[length++] = neighbours[i];
            marked[neighbours[i]] = true;
        }
    }
    return keep_going(context);
}

bool *reachable_states(Context *context, const Automaton *automaton) {
    SCOPED_MEMORY bool *marked = ALLOCATE(context, automaton->state_count, bool);
    if (marked == NULL)
        return NULL;
    for (uint32_t start = 0; start < automaton->start_count; start++)
        marked[automaton->starts[start]] = true;
    return spread(context, marked, automaton->state_count, automaton->rows, automaton->targets) ? TAKE(marked)
                                                                                                : NULL;
}

bool *live_states(Context *context, const Automaton *automaton) {
    SCOPED_MEMORY bool *marked =
        duplicate(context, automaton->is_final, automaton->state_count, sizeof *marked);
    if (marked && memchr(marked, false, automaton->state_count) == NULL)
        return TAKE(marked);
    SCOPED(IncomingArcs) incoming = {0};
    if (marked == NULL || !incoming_arcs_find(context, automaton, &incoming))
        return NULL;
    return spread(context, marked, automaton->state_count, incoming.rows, incoming.sources) ? TAKE(marked)
                                                                                            : NULL;
}

bool *useful_states(Context *context, const Automaton *automaton) {
    SCOPED_MEMORY bool *reachable = reachable_states(context, automaton);
    bool *useful = reachable ? live_states(context, automaton) : NULL;
    for (State state = 0; useful && state < automaton->state_count; state++)
        useful[state] &= reachable[state];
    return useful;
}

Automaton *automaton_trim(Context *context, const Automaton *automaton) {
    SCOPED_MEMORY bool *useful = useful_states(context, automaton);
    return useful ? automaton_restricted(context, automaton, useful) : NULL;
}
