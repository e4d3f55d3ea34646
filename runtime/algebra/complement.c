#include "runtime/algebra/complement.h"

#include "runtime/algebra/determinize.h"
#include "runtime/algebra/subsets.h"
#include "runtime/model/rewrite.h"

static bool is_complete(const Automaton *dfa) {
    return dfa->start_count == 1 &&
           dfa->arc_count == (size_t)dfa->state_count * machine_symbol_count(&dfa->machine);
}

static bool add_complete_row(Context *context, Builder *builder, const Automaton *dfa, State state,
                             bool flip) {
    State sink = dfa->state_count;
    for (Symbol symbol = 0; symbol < machine_symbol_count(&dfa->machine); symbol++) {
        uint32_t arc = state == sink ? NO_INDEX : automaton_find_arc(dfa, state, symbol);
        if (!builder_add_arc(context, builder, state, symbol, arc == NO_INDEX ? sink : dfa->targets[arc],
                             number_integer(1)))
            return false;
    }
    bool is_final = state != sink && dfa->is_final[state];
    return builder_add_final(context, builder, state, number_integer(is_final != flip));
}

static Automaton *completed(Context *context, const Automaton *acceptor, bool flip, const char *sink) {
    SCOPED(Automaton) *dfa = automaton_determinize(context, acceptor);
    if (dfa == NULL || (is_complete(dfa) && !flip))
        return TAKE(dfa);
    SCOPED(Builder) builder = {0};
    State start = dfa->start_count > 0 ? dfa->starts[0] : dfa->state_count;
    if (dfa->state_names) {
        builder.state_names = names_copy(context, dfa->state_names);
        if (builder.state_names == NULL ||
            (!is_complete(dfa) && names_add_unique(context, builder.state_names, sink) == NO_INDEX))
            return NULL;
    }
    if (!builder_add_start(context, &builder, start, number_integer(1)))
        return NULL;
    for (State state = 0; state < dfa->state_count + !is_complete(dfa); state++)
        if (!add_complete_row(context, &builder, dfa, state, flip))
            return NULL;
    Automaton *result = builder_finish(context, &builder, dfa->machine.alphabet);
    if (result)
        result->is_complement = flip || acceptor->is_complement;
    return result;
}

Automaton *automaton_complete(Context *context, const Automaton *acceptor) {
    return completed(context, acceptor, false, "sink");
}

Automaton *automaton_complete_as(Context *context, const Automaton *acceptor, const char *sink) {
    return completed(context, acceptor, false, sink);
}

Automaton *automaton_complement(Context *context, const Automaton *acceptor) {
    return completed(context, acceptor, true, "sink");
}

// A state of the difference is a pair: a state of the kept automaton, and a set of states of the removed one.
typedef struct {
    Automaton *kept, *removed;
    Subsets subsets;
    KeyTable sets, pairs;
    Builder builder;
} Difference;

DEFINE_CLEANUP(Difference, difference) {
    automaton_release(difference->kept);
    automaton_release(difference->removed);
    subsets_clear(&difference->subsets);
    key_table_clear(&difference->sets);
    key_table_clear(&difference->pairs);
    builder_clear(&difference->builder);
}

static bool add_difference_starts(Context *context, Difference *difference) {
    const Automaton *kept = difference->kept;
    uint32_t set = state_set_number(context, &difference->sets, subsets_start(&difference->subsets));
    for (uint32_t start = 0; start < kept->start_count; start++) {
        State state = key_table_add_pair(context, &difference->pairs, kept->starts[start], set);
        if (state == NO_INDEX ||
            !builder_add_start(context, &difference->builder, state, start_weight(kept, start)))
            return false;
    }
    return set != NO_INDEX;
}

static bool add_difference_row(Context *context, Difference *difference, State source) {
    const Automaton *kept = difference->kept;
    const uint32_t *pair = key_table_key(&difference->pairs, source);
    State state = pair[0];
    uint32_t own_set = pair[1];
    StateSet set = state_set_stored(&difference->sets, own_set);
    Number stop = state_set_accepts(difference->removed, set) ? (Number){0} : final_weight(kept, state);
    if (!builder_add_final(context, &difference->builder, source, stop) ||
        !subsets_step(context, &difference->subsets, set))
        return false;
    uint32_t next_set = NO_INDEX;
    FOR_EACH_ARC(arc, kept, state) {
        Symbol symbol = kept->symbols[arc];
        if (symbol == EPSILON)
            next_set = own_set;
        else if (next_set == NO_INDEX || symbol != kept->symbols[arc - 1])
            next_set =
                state_set_number(context, &difference->sets, subsets_after(&difference->subsets, symbol));
        State target = key_table_add_pair(context, &difference->pairs, kept->targets[arc], next_set);
        if (next_set == NO_INDEX || target == NO_INDEX ||
            !builder_add_arc(context, &difference->builder, source, symbol, target, arc_weight(kept, arc)))
            return false;
    }
    return true;
}

Automaton *automaton_difference(Context *context, const Automaton *a, const Automaton *acceptor) {
    SCOPED(Difference) difference = {.builder = {.weights = weight_kind_of(&a->machine)}};
    if (!expand_both(context, &a->machine, &acceptor->machine, &difference.kept, &difference.removed) ||
        !subsets_prepare(context, &difference.subsets, difference.removed) ||
        !add_difference_starts(context, &difference))
        return NULL;
    for (State state = 0; state < difference.pairs.count; state++)
        if (!add_difference_row(context, &difference, state))
            return NULL;
    return builder_finish(context, &difference.builder, difference.kept->machine.alphabet);
}
