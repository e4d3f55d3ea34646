#include "runtime/learn/classes/counting.h"

#include "runtime/learn/classes/structure_machine.h"

static bool fill_used(Context *context, const Factor *factor, State state, Row *row, const void *data) {
    (void)data;
    for (uint32_t i = factor->rows[state]; i < factor->rows[state + 1]; i++) {
        const Step *step = &factor->steps.items[factor->by_state[i]];
        if (!row_add(context, row, step->event, step->count))
            return false;
    }
    return true;
}

static bool fill_counts(Context *context, const Factor *factor, State state, Row *row, const void *data) {
    Number smoothing = *(const Number *)data;
    if (number_is_zero(smoothing))
        return fill_used(context, factor, state, row, NULL);
    for (uint32_t event = 0; event <= view_stop(factor->view); event++) {
        uint32_t step = factor_find_step(factor, state, event);
        SCOPED_NUMBER Number count = step == NO_INDEX
                                         ? number_copy(smoothing)
                                         : number_add(factor->steps.items[step].count, smoothing);
        if (factor_allows(factor, state, event) && !row_add(context, row, event, count))
            return false;
    }
    return true;
}

static WeightKind kind_of_counts(const Sample *words, Number smoothing) {
    bool exact = number_is_exact(smoothing);
    for (size_t row = 0; exact && row < words->count; row++)
        exact = number_is_exact(sample_weight(words, row));
    return exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
}

Machine *count_frequencies(Context *context, Structure *structure, Number smoothing) {
    return structure_machine(context, structure, kind_of_counts(structure->words, smoothing), fill_counts,
                             &smoothing);
}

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

static bool fill_last_state(Context *context, const Factor *factor, State state, Row *row, const void *data) {
    uint32_t stage = factor_key(factor, state).symbols[KEY_STAGE];
    bool is_last = factor->dfa ? only_successor(factor->dfa, stage) == stage : stage == factor->blocks.length;
    return is_last ? fill_counts(context, factor, state, row, data)
                   : row_add_uniform(context, row, factor, state);
}

Machine *count_last_states(Context *context, Structure *structure, Number smoothing) {
    for (size_t i = 0; i < structure->factors.count; i++) {
        if (!is_piecewise(&structure->factors.items[i])) {
            fail(context,
                 "the method \"heinz-rogers\" needs factors with a last state, as those of sp(k) are");
            hint(context, "use sp(k) alone, or another method");
            return NULL;
        }
    }
    return structure_machine(context, structure, kind_of_counts(structure->words, smoothing), fill_last_state,
                             &smoothing);
}

Machine *keep_used_steps(Context *context, Structure *structure) {
    return structure_machine(context, structure, WEIGHTS_NONE, fill_used, NULL);
}
