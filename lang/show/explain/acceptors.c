// Running a word through an acceptor.

#include "lang/show/explain/narrators.h"

static bool collect(Context *context, const bool *flags, const bool *also, uint32_t count,
                    IndexVector *states) {
    states->count = 0;
    for (State state = 0; state < count; state++)
        if (flags[state] && (also == NULL || also[state]) && !vector_push(context, states, state))
            return false;
    return keep_going(context);
}

static bool say_verdict(Context *context, const Automaton *automaton, const bool *last_row) {
    Working *working = context->observer_data;
    SCOPED_MEMORY IndexVector finals = {0};
    if (!collect(context, last_row, automaton->is_final, automaton->state_count, &finals))
        return false;
    if (finals.count > 0)
        say(working, "%s is final, so the word is accepted.", STATE_NAME(automaton, finals.items[0]));
    else
        say(working, "None of these is final, so the word is rejected.");
    return true;
}

bool narrate_reach(Context *context, const Automaton *automaton, Word word, const bool *flags) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    say(working, automaton->has_empty_moves
                     ? "The states that the word reaches, with all that empty moves lead to:"
                     : "The states that the word reaches:");
    SCOPED_MEMORY IndexVector states = {0};
    for (size_t row = 0; row <= word.length; row++) {
        if (!collect(context, flags + row * automaton->state_count, NULL, automaton->state_count, &states))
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
    return say_verdict(context, automaton, flags + word.length * automaton->state_count);
}
