#include "runtime/model/promises.h"

#include "runtime/base/number_text.h"

static bool blame(Context *context, State state, uint32_t arc, uint32_t other_arc) {
    context->error.state = state;
    context->error.arc = arc;
    context->error.other_arc = other_arc;
    return false;
}

static bool check_has_start(Context *context, const Automaton *automaton) {
    if (automaton->start_count > 0)
        return true;
    fail(context, "the automaton has no start state");
    return hint(context, "add a line such as `start %s`",
                automaton->state_count > 0 ? STATE_NAME(automaton, 0) : "q0");
}

static bool check_dfa_row(Context *context, const Automaton *automaton, State state) {
    FOR_EACH_ARC(arc, automaton, state) {
        Symbol symbol = automaton->symbols[arc];
        if (symbol == EPSILON) {
            fail(context, "a dfa cannot have an ε-transition, but %s has one", STATE_NAME(automaton, state));
            return blame(context, state, arc, NO_INDEX);
        }
        if (arc > automaton->rows[state] && symbol == automaton->symbols[arc - 1]) {
            fail(context, "%s has two arcs for %s, to %s and to %s, but a dfa allows one",
                 STATE_NAME(automaton, state), symbol_name(automaton->machine.alphabet, symbol),
                 STATE_NAME(automaton, automaton->targets[arc - 1]),
                 STATE_NAME(automaton, automaton->targets[arc]));
            return blame(context, state, arc, arc - 1);
        }
    }
    return true;
}

bool check_dfa(Context *context, const Automaton *automaton) {
    if (automaton->machine.is_deterministic)
        return automaton->state_count == 0 || check_has_start(context, automaton);
    if (automaton->start_count > 1)
        fail(context, "a dfa has one start state, but this starts in %s and in %s",
             STATE_NAME(automaton, automaton->starts[0]), STATE_NAME(automaton, automaton->starts[1]));
    for (State state = 0; !context_failed(context) && state < automaton->state_count; state++)
        check_dfa_row(context, automaton, state);
    return hint(context, "write `nfa` if the choice is meant");
}

bool check_sums_to_one(Context *context, Number sum, const char *what, ...) {
    if (sums_to_one(sum))
        return true;
    SCOPED(Text) subject = {0};
    va_list arguments;
    va_start(arguments, what);
    text_vprintf(&subject, what, arguments);
    va_end(arguments);
    SCOPED_NUMBER Number missing = number_subtract(number_integer(1), sum);
    SCOPED_NUMBER Number gap = number_abs(missing);
    fail(context, "%s sum to %s, not 1", text_string(&subject), number_brief(sum).text);
    return hint(context, number_sign(missing) > 0 ? "%s is missing" : "that is %s too much",
                number_brief(gap).text);
}

void extend_hint(Context *context, const char *way_out) {
    char *old = context->error.hint;
    SCOPED(Text) whole = {0};
    text_printf(&whole, "%s%s%s", old, old[0] ? "; " : "", way_out);
    old[0] = '\0';
    hint(context, "%s", text_string(&whole));
}

static bool check_not_negative(Context *context, const Automaton *automaton, State state, Number weight) {
    if (number_sign(weight) >= 0)
        return true;
    fail(context, "a probability cannot be negative, but %s has %s", STATE_NAME(automaton, state),
         number_brief(weight).text);
    hint(context, "a `wfa` takes any weights");
    return blame(context, state, NO_INDEX, NO_INDEX);
}

static bool check_pfa_starts(Context *context, const Automaton *automaton) {
    SCOPED_NUMBER Number sum = {0};
    for (uint32_t start = 0; start < automaton->start_count; start++) {
        if (!check_not_negative(context, automaton, automaton->starts[start], start_weight(automaton, start)))
            return false;
        number_increase(&sum, start_weight(automaton, start));
    }
    return check_has_start(context, automaton) && check_sums_to_one(context, sum, "the start probabilities");
}

static bool check_pfa_row(Context *context, const Automaton *automaton, State state) {
    FOR_EACH_ARC(arc, automaton, state)
        if (!check_not_negative(context, automaton, state, arc_weight(automaton, arc)))
            return blame(context, state, arc, NO_INDEX);
    SCOPED_NUMBER Number sum = automaton_row_sum(automaton, state);
    return (check_not_negative(context, automaton, state, final_weight(automaton, state)) &&
            check_sums_to_one(context, sum, "the probabilities leaving %s", STATE_NAME(automaton, state))) ||
           blame(context, state, NO_INDEX, NO_INDEX);
}

bool check_pfa(Context *context, const Automaton *automaton) {
    if (automaton->machine.is_stochastic)
        return true;
    bool kept = check_pfa_starts(context, automaton);
    for (State state = 0; kept && state < automaton->state_count; state++)
        kept = check_pfa_row(context, automaton, state);
    return kept && fail(context, "its rows sum to nearly 1, but miss it by more than rounding explains");
}
