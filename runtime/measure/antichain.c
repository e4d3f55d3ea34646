#include "runtime/measure/antichain.h"

#include "runtime/algebra/regular.h"

void antichain_clear(Antichain *search) {
    subsets_clear(&search->larger_back);
    subsets_clear(&search->smaller_back);
    automaton_release(search->larger_mirror);
    automaton_release(search->smaller_mirror);
    key_table_clear(&search->sets);
    RELEASE_ALL(search->entries.items, search->newest);
    *search = (Antichain){0};
}

static size_t count_shared(StateSet a, StateSet b) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        State left = a.states[i];
        State right = b.states[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared;
}

// Whether no entry is as good. It replaces those that are worse, unless they are shorter.
static bool is_least(Antichain *search, State state, StateSet set, uint32_t length) {
    for (uint32_t *link = &search->newest[state]; *link != NO_INDEX;) {
        AntichainEntry *entry = &search->entries.items[*link];
        StateSet other = state_set_stored(&search->sets, entry->set);
        size_t shared = count_shared(set, other);
        search->work += 1 + (set.count + other.count) / 4;
        if (shared == other.count)
            return false;
        entry->is_replaced = shared == set.count && entry->length == length;
        if (shared == set.count)
            *link = entry->previous;
        else
            link = &entry->previous;
    }
    return true;
}

static bool add_entries(Context *context, Antichain *search, StateSet states, StateSet set, uint32_t length) {
    search->work += states.count + set.count;
    for (size_t i = 0; i < states.count; i++) {
        State state = states.states[i];
        if (!is_least(search, state, set, length))
            continue;
        uint32_t number = state_set_number(context, &search->sets, set);
        if (number == NO_INDEX ||
            !vector_push(context, &search->entries,
                         (AntichainEntry){state, number, length, search->newest[state]}))
            return false;
        search->newest[state] = (uint32_t)search->entries.count - 1;
    }
    return check_state_count(context, search->sets.count, "the comparison");
}

bool antichain_start(Context *context, Antichain *search, const Automaton *larger, const Automaton *smaller) {
    search->larger = larger;
    search->smaller = smaller;
    search->larger_mirror = automaton_reverse(context, larger);
    search->smaller_mirror = automaton_reverse(context, smaller);
    search->newest = indices_filled(context, smaller->state_count, NO_INDEX);
    return search->larger_mirror && search->smaller_mirror && search->newest &&
           subsets_prepare(context, &search->larger_back, search->larger_mirror) &&
           subsets_prepare(context, &search->smaller_back, search->smaller_mirror) &&
           add_entries(context, search, subsets_start(&search->smaller_back),
                       subsets_start(&search->larger_back), 0);
}

// Whether one of the entries before `end` with that length completes a counterexample from these sets.
static bool can_finish(const Antichain *search, size_t end, size_t length, StateSet smaller,
                       StateSet larger) {
    for (; end > 0 && search->entries.items[end - 1].length == length; end--) {
        const AntichainEntry *entry = &search->entries.items[end - 1];
        if (count_shared((StateSet){&entry->state, 1}, smaller) > 0 &&
            count_shared(state_set_stored(&search->sets, entry->set), larger) == 0)
            return true;
    }
    return false;
}

// With the shortest length known, takes at each step the first symbol that leaves a way to finish.
static bool spell_first(Context *context, const Antichain *search, size_t length, Witness *witness) {
    SCOPED(Subsets) smaller = {0};
    SCOPED(Subsets) larger = {0};
    if (!subsets_prepare(context, &smaller, search->smaller) ||
        !subsets_prepare(context, &larger, search->larger) ||
        !vector_reserve(context, &witness->symbols, length + 1))
        return false;
    StateSet in_smaller = subsets_start(&smaller);
    StateSet in_larger = subsets_start(&larger);
    for (size_t end = search->entries.count; length-- > 0; witness->symbols.count++) {
        while (search->entries.items[end - 1].length > length)
            end--;
        if (!subsets_step(context, &smaller, in_smaller) || !subsets_step(context, &larger, in_larger))
            return false;
        for (size_t i = 0; i < smaller.symbols.count; i++) {
            Symbol symbol = witness->symbols.items[witness->symbols.count] = smaller.symbols.items[i];
            in_smaller = subsets_after(&smaller, symbol);
            in_larger = subsets_after(&larger, symbol);
            if (can_finish(search, end, length, in_smaller, in_larger))
                break;
        }
    }
    witness->found = true;
    return true;
}

bool antichain_advance(Context *context, Antichain *search, size_t max_length, Witness *witness) {
    search->is_done =
        search->next == search->entries.count || search->entries.items[search->next].length > max_length;
    if (search->is_done)
        return true;
    AntichainEntry entry = search->entries.items[search->next++];
    if (entry.is_replaced)
        return true;
    StateSet set = state_set_stored(&search->sets, entry.set);
    search->is_done =
        search->smaller_mirror->is_final[entry.state] && !state_set_accepts(search->larger_mirror, set);
    if (search->is_done)
        return spell_first(context, search, entry.length, witness);
    search->work += set.count;
    bool going = subsets_step(context, &search->smaller_back, (StateSet){&entry.state, 1}) &&
                 subsets_step(context, &search->larger_back, set);
    for (size_t i = 0; going && i < search->smaller_back.symbols.count; i++) {
        Symbol symbol = search->smaller_back.symbols.items[i];
        going = add_entries(context, search, subsets_after(&search->smaller_back, symbol),
                            subsets_after(&search->larger_back, symbol), entry.length + 1);
    }
    return going;
}
