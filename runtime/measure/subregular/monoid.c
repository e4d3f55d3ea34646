#include "runtime/measure/subregular/monoid.h"

void monoid_clear(Monoid *monoid) {
    key_table_clear(&monoid->elements);
    RELEASE_ALL(monoid->words.items, monoid->successors.items);
}

// A state on a cycle of two or more, or NO_INDEX. Each walk marks the states that it is the first to pass.
static State find_cycle(const State *targets, uint32_t count, uint32_t *marks) {
    for (State state = 0; state < count; state++)
        marks[state] = NO_INDEX;
    for (State first = 0; first < count; first++) {
        State state = first;
        for (; marks[state] == NO_INDEX; state = targets[state])
            marks[state] = first;
        if (marks[state] == first && targets[state] != state)
            return state;
    }
    return NO_INDEX;
}

// The number of the element times the letter, which may be a new one. Its action is left in `targets`.
static uint32_t add_product(Context *context, Monoid *monoid, TrailStep factors, State *targets) {
    const StateAction *action = monoid->action;
    for (State state = 0; state < action->states; state++)
        targets[state] = action_move(action, monoid_targets(monoid, factors.parent)[state], factors.symbol);
    uint32_t product = key_table_add_word(context, &monoid->elements, (Word){targets, action->states});
    return product != NO_INDEX && vector_push(context, &monoid->successors, product) && keep_going(context)
               ? product
               : NO_INDEX;
}

bool monoid_find(Context *context, const StateAction *action, size_t limit, bool stops_at_cycle,
                 Monoid *monoid) {
    *monoid = (Monoid){action, .periodic = NO_INDEX};
    SCOPED_MEMORY State *targets = indices_ascending(context, action->states);
    SCOPED_MEMORY uint32_t *marks = ALLOCATE(context, action->states, uint32_t);
    Word key = {targets, action->states};
    if (!targets || !marks || key_table_add_word(context, &monoid->elements, key) == NO_INDEX ||
        !vector_push(context, &monoid->words, EMPTY_TRAIL))
        return false;
    for (uint32_t element = 0; element < monoid->elements.count; element++) {
        for (uint32_t letter = 0; letter < action->letters.count; letter++) {
            TrailStep factors = {element, letter};
            uint32_t product = add_product(context, monoid, factors, targets);
            if (product < monoid->words.count)
                continue;
            if (product == NO_INDEX || !vector_push(context, &monoid->words, factors))
                return false;
            monoid->cycling = stops_at_cycle ? find_cycle(targets, action->states, marks) : NO_INDEX;
            if (monoid->cycling != NO_INDEX) {
                monoid->periodic = product;
                return true;
            }
            if (product >= limit)
                return fail_limit(context, "the syntactic monoid has more than %zu elements", limit);
        }
        progress_at(context, element, "listing the syntactic monoid: %u elements", monoid->elements.count);
    }
    return true;
}

uint32_t monoid_multiply(const Monoid *monoid, uint32_t a, uint32_t b) {
    // The letters come last first, so a long word is taken in pieces.
    enum { PIECE = 256 };
    uint32_t letters[PIECE];
    size_t count = 0;
    for (; b != 0 && count < PIECE; b = monoid->words.items[b].parent)
        letters[count++] = monoid->words.items[b].symbol;
    a = b != 0 ? monoid_multiply(monoid, a, b) : a;
    while (count > 0)
        a = monoid_successor(monoid, a, letters[--count]);
    return a;
}
