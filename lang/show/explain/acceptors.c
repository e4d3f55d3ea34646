// Running a word through an acceptor, the subset construction, and minimising.

#include "lang/show/explain/narrators.h"
#include "runtime/algebra/subsets.h"

static bool collect(Context *context, const bool *flags, uint32_t count, IndexVector *states) {
    states->count = 0;
    for (State state = 0; state < count; state++)
        if (flags[state] && !vector_push(context, states, state))
            return false;
    return keep_going(context);
}

bool narrate_reach(Context *context, const Automaton *automaton, Word word, const bool *flags) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    say(working, automaton->has_epsilons ? "The states that the word reaches, with their ε-closure:"
                                         : "The states that the word reaches:");
    SCOPED_MEMORY IndexVector states = {0};
    for (size_t row = 0; row <= word.length; row++) {
        if (!collect(context, flags + row * automaton->state_count, automaton->state_count, &states))
            return false;
        if (states.count == 0 || row == word.length)
            working_resume(working);
        if (!working_has_room(working))
            continue;
        say_part(working, row == 0 ? "  at the start: " : "  after symbol %z, %s: ", row,
                 row > 0 ? shown_symbol(&automaton->machine, word.symbols[row - 1]) : "");
        say_states(working, automaton, states.items, states.count);
        say(working, "");
        if (states.count == 0) {
            say(working, "No path is left, so the word is rejected.");
            return true;
        }
    }
    size_t first_final = 0;
    while (first_final < states.count && !automaton->is_final[states.items[first_final]])
        first_final++;
    if (first_final < states.count)
        say(working, "%s is final, so the word is accepted.",
            STATE_NAME(automaton, states.items[first_final]));
    else
        say(working, "None of these is final, so the word is rejected.");
    return true;
}

static void say_subset(Working *working, const Automaton *nfa, const KeyTable *sets, State state) {
    StateSet set = state_set_stored(sets, state);
    say_states(working, nfa, set.states, set.count);
}

static void say_subset_row(Working *working, const Automaton *nfa, const KeyTable *sets, const Automaton *dfa,
                           State state) {
    say_part(working, "  ");
    say_subset(working, nfa, sets, state);
    say_part(working, dfa->is_final[state] ? ", final:" : ":");
    uint32_t first = dfa->rows[state];
    uint32_t count = dfa->rows[state + 1] - first;
    size_t shown = working_shown(working, count, MAX_TERMS);
    for (uint32_t i = 0; i < shown; i++) {
        say_part(working, i > 0 ? "; %s → " : " %s → ", shown_symbol(&dfa->machine, dfa->symbols[first + i]));
        say_subset(working, nfa, sets, dfa->targets[first + i]);
    }
    say(working, count > shown ? "; … %z more" : count > 0 ? "" : " no arcs", count - shown);
}

bool narrate_subsets(Context *context, const Automaton *nfa, const KeyTable *sets, const Automaton *dfa) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    say(working,
        "The subset construction: a state of the DFA is the set of states that the NFA could be in.");
    if (nfa->has_epsilons)
        say(working, "Each set is extended to its ε-closure.");
    say(working, "A set is final if a member is. From the set of starts, follow each symbol until no new set "
                 "appears:");
    for (State state = 0; state < dfa->state_count; state++)
        if (working_has_room(working))
            say_subset_row(working, nfa, sets, dfa, state);
    return true;
}

bool narrate_refining(Context *context, const Automaton *automaton) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    say(working,
        "Minimising: leave out the states on no accepting path, and split the rest into blocks until "
        "the states of a block cannot be told apart.");
    if (!automaton->machine.is_acceptor) {
        say(working, "At first, states with the same stopping weight are together.");
        return true;
    }
    SCOPED_MEMORY IndexVector finals = {0};
    if (!collect(context, automaton->is_final, automaton->state_count, &finals))
        return false;
    say_part(working, "At first the final states are one block, ");
    say_states(working, automaton, finals.items, finals.count);
    say(working,
        finals.count < automaton->state_count ? ", and the others are another." : ", and there is no other.");
    return true;
}

// In order, since the refinement shuffles the members of a block.
static bool say_block(Context *context, const Automaton *automaton, const State *states, size_t count) {
    SCOPED_MEMORY State *sorted = duplicate(context, states, count, sizeof *states);
    if (sorted) {
        indices_sort(sorted, count);
        say_states(context->observer_data, automaton, sorted, count);
    }
    return sorted != NULL;
}

bool narrate_split(Context *context, const Automaton *automaton, SplitEvent split) {
    Working *working = context->observer_data;
    if (!working_has_room(working))
        return true;
    say_part(working, "  Split ");
    bool said = say_block(context, automaton, split.members, split.first_count);
    say_part(working, " from ");
    said = said &&
           say_block(context, automaton, split.members + split.first_count, split.count - split.first_count);
    if (automaton->machine.is_acceptor)
        say_part(working, ": on %s, only the first part leads into ",
                 shown_symbol(&automaton->machine, split.symbol));
    else
        say_part(working, ": they differ in their arcs into ");
    said = said && say_block(context, automaton, split.splitter, split.splitter_count);
    say(working, ".");
    return said;
}

bool narrate_classes(Context *context, const Automaton *automaton, const uint32_t *classes) {
    Working *working = context->observer_data;
    working_resume(working);
    SCOPED_MEMORY bool *shown = ALLOCATE(context, automaton->state_count, bool);
    SCOPED_MEMORY State *members = ALLOCATE(context, automaton->state_count, State);
    if (shown && members && working_has_room(working))
        say(working, "No block splits further, so each becomes one state:");
    for (State state = 0; shown && members && state < automaton->state_count; state++) {
        bool is_shown_now = !shown[classes[state]] && working_has_room(working);
        shown[classes[state]] = true;
        size_t count = 0;
        for (State other = state; is_shown_now && other < automaton->state_count; other++)
            if (classes[other] == classes[state])
                members[count++] = other;
        if (is_shown_now) {
            say_part(working, "  ");
            say_states(working, automaton, members, count);
            say(working, "");
        }
    }
    return shown && members;
}
