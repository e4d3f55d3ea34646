// The syntactic monoid: the distinct ways in which words move the states of the minimal DFA. The elements are
// numbered in the shortlex order of their first words, so 0 is the identity.
#pragma once

#include "runtime/measure/subregular/action.h"

typedef struct {
    const StateAction *action;
    KeyTable elements; // Each is the target of every state.
    Trail words;
    IndexVector successors; // For each element, its product with each letter.
    uint32_t periodic;      // An element that moves some states round a cycle, or NO_INDEX.
    State cycling;          // One of those states.
} Monoid;

// Lists at most `limit` elements, and fails past that. With `stops_at_cycle` it ends early at a periodic one.
bool monoid_find(Context *context, const StateAction *action, size_t limit, bool stops_at_cycle,
                 Monoid *monoid);
void monoid_clear(Monoid *monoid);
DEFINE_SCOPED_VALUE(Monoid, monoid_clear)

static inline uint32_t monoid_successor(const Monoid *monoid, uint32_t element, uint32_t letter) {
    return monoid->successors.items[(size_t)element * monoid->action->letters.count + letter];
}

static inline const State *monoid_targets(const Monoid *monoid, uint32_t element) {
    return key_table_key(&monoid->elements, element);
}

// It takes a step for each letter of b's word.
uint32_t monoid_multiply(const Monoid *monoid, uint32_t a, uint32_t b);
