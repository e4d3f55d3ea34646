#include "runtime/algebra/subsets.h"

// On a longer list, the quadratic worst case of insertion sort costs more than a call of qsort.
enum { MOST_FOR_INSERTION = 48 };

bool subsets_prepare(Context *context, Subsets *subsets, const Automaton *automaton) {
    subsets->automaton = automaton;
    subsets->groups = ALLOCATE(context, machine_symbol_count(&automaton->machine), ArcRange);
    subsets->closure = ALLOCATE(context, (size_t)automaton->state_count + 1, State);
    subsets->in_closure = ALLOCATE(context, automaton->state_count, bool);
    return subsets->groups && subsets->closure && subsets->in_closure &&
           vector_reserve(context, &subsets->targets, 1) &&
           vector_reserve(context, &subsets->symbols, machine_symbol_count(&automaton->machine));
}

void subsets_clear(Subsets *subsets) {
    RELEASE_ALL(subsets->symbols.items, subsets->targets.items, subsets->groups, subsets->closure,
                subsets->in_closure);
    *subsets = (Subsets){0};
}

// The lists here are mostly short, and nearly in order.
static void sort_nearly_sorted(uint32_t *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint32_t item = items[i];
        if (items[i - 1] <= item)
            continue;
        if (count > MOST_FOR_INSERTION) {
            indices_sort(items, count);
            return;
        }
        size_t place = i;
        for (; place > 0 && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

// The closure has a spare place, so the state can be written before it is known to be new.
static inline size_t include(State *closure, bool *in_closure, size_t size, State state) {
    closure[size] = state;
    size += !in_closure[state];
    in_closure[state] = true;
    return size;
}

StateSet subsets_close(Subsets *subsets, const State *states, size_t count) {
    const Automaton *automaton = subsets->automaton;
    State *closure = subsets->closure;
    bool *in_closure = subsets->in_closure;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size = include(closure, in_closure, size, states[i]);
    for (size_t i = 0; automaton->has_empty_moves && i < size; i++) {
        uint32_t arc = automaton->rows[closure[i] + 1];
        while (arc > automaton->rows[closure[i]] && automaton->symbols[--arc] == EMPTY_MOVE)
            size = include(closure, in_closure, size, automaton->targets[arc]);
    }
    for (size_t i = 0; i < size; i++)
        in_closure[closure[i]] = false;
    sort_nearly_sorted(closure, size);
    return (StateSet){closure, size};
}

// Leaves the size of each group in its `end`.
static void count_arcs(Subsets *subsets, StateSet from) {
    const Automaton *automaton = subsets->automaton;
    for (size_t i = 0; i < subsets->symbols.count; i++)
        subsets->groups[subsets->symbols.items[i]] = (ArcRange){0};
    subsets->symbols.count = 0;
    for (size_t i = 0; i < from.count; i++) {
        uint32_t end = automaton->rows[from.states[i] + 1];
        for (uint32_t arc = automaton->rows[from.states[i]]; arc < end; arc++) {
            Symbol symbol = automaton->symbols[arc];
            if (symbol != EMPTY_MOVE && subsets->groups[symbol].end++ == 0)
                subsets->symbols.items[subsets->symbols.count++] = symbol;
        }
    }
    sort_nearly_sorted(subsets->symbols.items, subsets->symbols.count);
}

bool subsets_step(Context *context, Subsets *subsets, StateSet from) {
    const Automaton *automaton = subsets->automaton;
    count_arcs(subsets, from);
    uint32_t total = 0;
    for (size_t i = 0; i < subsets->symbols.count; i++) {
        ArcRange *group = &subsets->groups[subsets->symbols.items[i]];
        uint32_t size = group->end;
        *group = (ArcRange){total, total};
        total += size;
    }
    if (!vector_reserve(context, &subsets->targets, total))
        return false;
    for (size_t i = 0; i < from.count; i++) {
        uint32_t end = automaton->rows[from.states[i] + 1];
        for (uint32_t arc = automaton->rows[from.states[i]]; arc < end; arc++)
            if (automaton->symbols[arc] != EMPTY_MOVE)
                subsets->targets.items[subsets->groups[automaton->symbols[arc]].end++] =
                    automaton->targets[arc];
    }
    return keep_going(context);
}

bool state_set_accepts(const Automaton *automaton, StateSet set) {
    for (size_t i = set.count; i-- > 0;)
        if (automaton->is_final[set.states[i]])
            return true;
    return false;
}
