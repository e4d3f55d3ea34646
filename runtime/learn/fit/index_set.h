// A set of small numbers that can be listed, and changed in constant time.
#pragma once

#include "runtime/base/vector.h"

typedef struct {
    uint32_t *members; // In no order. First, so that SCOPED_MEMORY frees the set.
    uint32_t *places;  // Where each number is among the members, if it is one.
    uint32_t count;
} IndexSet;

// An empty set for the numbers below `bound`. release(set->members) frees it.
static inline bool index_set_create(Context *context, IndexSet *set, size_t bound) {
    uint32_t *memory = ALLOCATE(context, 2 * bound, uint32_t);
    *set = (IndexSet){memory, memory ? memory + bound : NULL};
    return memory != NULL;
}

static inline bool index_set_has(const IndexSet *set, uint32_t number) {
    return set->places[number] < set->count && set->members[set->places[number]] == number;
}

// The number must not be a member.
static inline void index_set_add(IndexSet *set, uint32_t number) {
    set->places[number] = set->count;
    set->members[set->count++] = number;
}

// The number must be a member.
static inline void index_set_remove(IndexSet *set, uint32_t number) {
    uint32_t last = set->members[--set->count];
    set->members[set->places[number]] = last;
    set->places[last] = set->places[number];
}

static inline void index_set_toggle(IndexSet *set, uint32_t number) {
    if (index_set_has(set, number))
        index_set_remove(set, number);
    else
        index_set_add(set, number);
}
