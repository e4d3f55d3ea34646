#include "runtime/infer/reach.h"

#include "runtime/algebra/trim.h"
#include "runtime/model/observer.h"

// A set of states, as flags and as a list.
typedef struct {
    bool *flags;
    State *members;
    uint32_t count;
} StateSet;

static void insert(StateSet *set, State state) {
    if (!set->flags[state])
        set->members[set->count++] = state;
    set->flags[state] = true;
}

static void insert_targets(StateSet *set, const Automaton *automaton, State state, Symbol symbol) {
    ArcRange range = automaton_arcs_for(automaton, state, symbol);
    for (uint32_t arc = range.begin; arc < range.end; arc++)
        insert(set, automaton->targets[arc]);
}

// Fills an empty set from the one before it, or from the starts if there is none.
static void step_forward(const Automaton *automaton, const StateSet *from, Symbol symbol, StateSet *to) {
    for (uint32_t start = 0; from == NULL && start < automaton->start_count; start++)
        insert(to, automaton->starts[start]);
    for (uint32_t i = 0; from && i < from->count; i++)
        insert_targets(to, automaton, from->members[i], symbol);
    for (uint32_t i = 0; automaton->has_empty_moves && i < to->count; i++)
        insert_targets(to, automaton, to->members[i], EMPTY_MOVE);
}

static bool dfa_accepts(const Automaton *automaton, Word word) {
    if (automaton->start_count == 0)
        return false;
    State state = automaton->starts[0];
    for (size_t i = 0; i < word.length; i++) {
        uint32_t arc = automaton_find_arc(automaton, state, word.symbols[i]);
        if (arc == NO_INDEX)
            return false;
        state = automaton->targets[arc];
    }
    return automaton->is_final[state];
}

static bool accepts_by_table(Context *context, const Automaton *automaton, Word word, bool *accepted) {
    SCOPED_MEMORY bool *flags = forward_reach(context, automaton, word);
    *accepted = false;
    for (State state = 0; flags && state < automaton->state_count; state++)
        *accepted |= flags[word.length * automaton->state_count + state] && automaton->is_final[state];
    return flags != NULL;
}

bool automaton_accepts(Context *context, const Automaton *automaton, Word word, bool *accepted) {
    if (OBSERVED(context, reached))
        return accepts_by_table(context, automaton, word, accepted);
    *accepted = automaton->machine.is_deterministic && dfa_accepts(automaton, word);
    if (automaton->machine.is_deterministic)
        return true;
    size_t states = automaton->state_count;
    SCOPED_MEMORY bool *flags = ALLOCATE(context, states, bool);
    SCOPED_MEMORY State *members = ALLOCATE(context, 2 * states, State);
    if (flags == NULL || members == NULL)
        return false;
    StateSet set = {flags, members};
    step_forward(automaton, NULL, 0, &set);
    for (size_t i = 0; i < word.length && keep_going(context); i++) {
        StateSet previous = set;
        for (uint32_t j = 0; j < set.count; j++)
            flags[set.members[j]] = false;
        set = (StateSet){flags, members + (i + 1) % 2 * states};
        step_forward(automaton, &previous, word.symbols[i], &set);
    }
    for (uint32_t i = 0; i < set.count; i++)
        *accepted |= automaton->is_final[set.members[i]];
    return !context_failed(context);
}

bool *forward_reach(Context *context, const Automaton *automaton, Word word) {
    size_t states = automaton->state_count;
    SCOPED_MEMORY bool *flags = allocate(context, word.length + 1, states);
    SCOPED_MEMORY State *members = ALLOCATE(context, 2 * states, State);
    if (flags == NULL || members == NULL)
        return NULL;
    StateSet set = {flags, members};
    step_forward(automaton, NULL, 0, &set);
    for (size_t i = 0; i < word.length; i++) {
        StateSet previous = set;
        set = (StateSet){flags + (i + 1) * states, members + (i + 1) % 2 * states};
        step_forward(automaton, &previous, word.symbols[i], &set);
        if (!keep_going(context))
            return NULL;
    }
    return OBSERVE(context, reached, automaton, word, flags) ? TAKE(flags) : NULL;
}

static void insert_sources(StateSet *set, const Automaton *automaton, const IncomingArcs *incoming,
                           State state, Symbol symbol) {
    for (uint32_t i = incoming->rows[state]; i < incoming->rows[state + 1]; i++)
        if (automaton->symbols[incoming->arcs[i]] == symbol)
            insert(set, incoming->sources[i]);
}

bool *backward_reach(Context *context, const Automaton *automaton, Word word) {
    size_t states = automaton->state_count;
    SCOPED_MEMORY bool *flags = allocate(context, word.length + 1, states);
    SCOPED_MEMORY State *members = ALLOCATE(context, 2 * states, State);
    SCOPED(IncomingArcs) incoming = {0};
    if (flags == NULL || members == NULL || !incoming_arcs_find(context, automaton, &incoming))
        return NULL;
    StateSet later = {0};
    for (size_t position = word.length + 1; position-- > 0;) {
        StateSet set = {flags + position * states, members + position % 2 * states};
        for (State state = 0; position == word.length && state < states; state++)
            if (automaton->is_final[state])
                insert(&set, state);
        for (uint32_t i = 0; i < later.count; i++)
            insert_sources(&set, automaton, &incoming, later.members[i], word.symbols[position]);
        for (uint32_t i = 0; automaton->has_empty_moves && i < set.count; i++)
            insert_sources(&set, automaton, &incoming, set.members[i], EMPTY_MOVE);
        later = set;
        if (!keep_going(context))
            return NULL;
    }
    return TAKE(flags);
}
