#include "runtime/learn/classes/counting.h"

#include "runtime/learn/classes/structure_machine.h"
#include "runtime/learn/learner.h"

// The one other state that a state of a DFA leads to; itself if there is none, NO_INDEX if there are more.
static State only_successor(const Automaton *dfa, State state) {
    State successor = state;
    FOR_EACH_ARC(arc, dfa, state) {
        State target = dfa->targets[arc];
        if (target != state && successor != state && target != successor)
            return NO_INDEX;
        successor = target != state ? target : successor;
    }
    return successor;
}

static bool is_piecewise(const Factor *factor) {
    if (factor->dfa == NULL)
        return factor->memory == 0;
    State state = factor->dfa->starts[0];
    for (uint32_t steps = 1; state != NO_INDEX && steps < factor->dfa->state_count; steps++)
        state = only_successor(factor->dfa, state);
    return state != NO_INDEX && only_successor(factor->dfa, state) == state;
}

static bool fill_counts(Context *context, const Factor *factor, State state, Row *row, const void *data) {
    const ClassOptions *options = data;
    uint32_t stage = factor_key(factor, state).symbols[KEY_STAGE];
    if (options->method == METHOD_LAST_STATES &&
        stage != (factor->dfa ? only_successor(factor->dfa, stage) : factor->blocks.length))
        return row_add_uniform(context, row, factor, state);
    if (number_is_zero(options->smoothing)) {
        FOR_EACH_STEP(step, factor, state, state + 1)
            if (!row_add(context, row, (*step)->event, (*step)->count))
                return false;
        return true;
    }
    for (uint32_t event = 0; event <= view_stop(factor->view); event++) {
        uint32_t step = factor_find_step(factor, state, event);
        SCOPED_NUMBER Number count = step == NO_INDEX
                                         ? number_copy(options->smoothing)
                                         : number_add(factor->steps.items[step].count, options->smoothing);
        if (factor_allows(factor, state, event) && !row_add(context, row, event, count))
            return false;
    }
    return true;
}

Machine *count_factors(Context *context, Structure *structure, const ClassOptions *options) {
    for (size_t i = 0; options->method == METHOD_LAST_STATES && i < structure->factors.count; i++) {
        if (!is_piecewise(&structure->factors.items[i])) {
            fail(context,
                 "the method \"heinz-rogers\" needs factors with a last state, as those of sp(k) are");
            hint(context, "use sp(k) alone, or another method");
            return NULL;
        }
    }
    bool exact = number_is_exact(options->smoothing) && has_exact_weights(structure->words);
    WeightKind weights = exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
    return structure_machine(context, structure, options->boolean ? WEIGHTS_NONE : weights, fill_counts,
                             options);
}
