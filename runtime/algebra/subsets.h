// One step of the subset construction: where each symbol leads from a set of states. A step takes time
// linear in the arcs that it touches, plus sorting, whatever the size of the automaton and its alphabet.
#pragma once

#include <string.h>

#include "runtime/model/automaton.h"

// A borrowed view of ascending states.
typedef struct {
    const State *states;
    size_t count;
} StateSet;

typedef struct {
    const Automaton *automaton;
    IndexVector symbols; // After subsets_step(): those that have an arc, ascending.

    IndexVector targets; // The targets of the last step, grouped by symbol.
    ArcRange *groups;    // For each symbol, its part of `targets`.
    State *closure;
    bool *in_closure;
} Subsets;

// The automaton is borrowed, and its weights are ignored.
bool subsets_prepare(Context *context, Subsets *subsets, const Automaton *automaton);
void subsets_clear(Subsets *subsets);
DEFINE_SCOPED_VALUE(Subsets, subsets_clear)

// The given states, in any order and with repeats, and their ε-closure. This and the other
// functions that give a set share one buffer, so a set is valid until the next.
StateSet subsets_close(Subsets *subsets, const State *states, size_t count);

static inline StateSet subsets_start(Subsets *subsets) {
    return subsets_close(subsets, subsets->automaton->starts, subsets->automaton->start_count);
}

bool subsets_step(Context *context, Subsets *subsets, StateSet from);

// Where the symbol led in the last step; perhaps nowhere.
static inline StateSet subsets_after(Subsets *subsets, Symbol symbol) {
    ArcRange group = subsets->groups[symbol];
    return subsets_close(subsets, subsets->targets.items + group.begin, group.end - group.begin);
}

// Whether two symbols took the same arcs in the last step, as those of a class in a regex do.
static inline bool subsets_alike(const Subsets *subsets, Symbol a, Symbol b) {
    ArcRange first = subsets->groups[a];
    ArcRange second = subsets->groups[b];
    return first.end - first.begin == second.end - second.begin &&
           memcmp(subsets->targets.items + first.begin, subsets->targets.items + second.begin,
                  (first.end - first.begin) * sizeof(State)) == 0;
}

bool state_set_accepts(const Automaton *automaton, StateSet set);

// Sets as the keys of a table. A stored one is valid until the next addition.
static inline uint32_t state_set_number(Context *context, KeyTable *table, StateSet set) {
    return key_table_add(context, table, set.states, set.count * sizeof(State));
}

static inline StateSet state_set_stored(const KeyTable *table, uint32_t number) {
    return (StateSet){key_table_key(table, number), key_table_key_size(table, number) / sizeof(State)};
}
