#include "runtime/algebra/conversions.h"

#include "runtime/model/promises.h"
#include "runtime/model/rewrite.h"

Automaton *pfa_from_machine(Context *context, const Machine *machine) {
    SCOPED(Automaton) *automaton = machine_expand(context, machine);
    if (automaton == NULL)
        return NULL;
    if (check_pfa(context, automaton))
        return TAKE(automaton);
    context->error.hint[0] = '\0';
    context_prefix_error(context, "this model is not a PFA: ");
    hint(context, "normalize(M) gives the PFA that is proportional to it");
    return NULL;
}

// A(p, q) is the sum of the arcs p -> q, and B(p, a, q) is one arc's share of it.
static Hmm *hmmt_from_pfa(Context *context, const Automaton *pfa) {
    SCOPED(Builder)
    transitions = {.weights = weight_kind_of(&pfa->machine), .state_names = names_retain(pfa->state_names)};
    SCOPED(Builder) emissions = {.weights = transitions.weights};
    SCOPED_MEMORY Symbol *one_symbol = ALLOCATE(context, machine_symbol_count(&pfa->machine), Symbol);
    SCOPED_NUMBERS Number *sums = numbers_create(context, pfa->state_count);
    if (!one_symbol || !sums ||
        !builder_add_copy(context, &transitions, pfa, (Renumbering){.symbols = one_symbol}))
        return NULL;
    for (State state = 0; state < pfa->state_count; state++) {
        FOR_EACH_ARC(arc, pfa, state)
            number_increase(&sums[pfa->targets[arc]], arc_weight(pfa, arc));
        FOR_EACH_ARC(arc, pfa, state) {
            SCOPED_NUMBER Number share = number_divide(arc_weight(pfa, arc), sums[pfa->targets[arc]]);
            if (!builder_add_arc(context, &emissions, state, pfa->symbols[arc], pfa->targets[arc], share))
                return NULL;
        }
        FOR_EACH_ARC(arc, pfa, state)
            number_release(&sums[pfa->targets[arc]]);
    }
    return hmm_finish(context, &transitions, &emissions, pfa->machine.alphabet,
                      (HmmOptions){.emits_on_transitions = true});
}

// The HMM has a state for each transition p -> q of the HMMT, with the number of that arc.
static bool add_transition_states(Context *context, const Hmm *hmmt, State state, Builder *transitions,
                                  Builder *emissions) {
    const Automaton *moves = hmmt->transitions;
    SCOPED(Text) name = {0};
    FOR_EACH_ARC(arc, moves, state) {
        text_truncate(&name, 0);
        text_printf(&name, "%s,%s", STATE_NAME(moves, state), STATE_NAME(moves, moves->targets[arc]));
        if (!text_check(context, &name) ||
            names_add_unique(context, transitions->state_names, name.bytes) == NO_INDEX)
            return false;
        if (!builder_add_final(context, transitions, arc, final_weight(moves, moves->targets[arc])))
            return false;
        FOR_EACH_ARC(next, moves, moves->targets[arc])
            if (!builder_add_arc(context, transitions, arc, 0, next, arc_weight(moves, next)))
                return false;
    }
    FOR_EACH_ARC(emission, hmmt->emissions, state) {
        uint32_t arc = automaton_find_arc_to(moves, state, 0, hmmt->emissions->targets[emission]);
        if (arc != NO_INDEX && !builder_add_arc(context, emissions, arc, hmmt->emissions->symbols[emission],
                                                arc, arc_weight(hmmt->emissions, emission)))
            return false;
    }
    return true;
}

static Hmm *hmm_from_hmmt(Context *context, const Hmm *hmmt) {
    const Automaton *moves = hmmt->transitions;
    SCOPED(Builder)
    transitions = {.weights = weight_kind_of(&hmmt->machine), .state_names = names_create(context)};
    SCOPED(Builder) emissions = {.weights = transitions.weights};
    if (transitions.state_names == NULL)
        return NULL;
    for (uint32_t start = 0; start < moves->start_count; start++) {
        FOR_EACH_ARC(arc, moves, moves->starts[start]) {
            SCOPED_NUMBER Number weight = number_multiply(start_weight(moves, start), arc_weight(moves, arc));
            if (!builder_add_start(context, &transitions, arc, weight))
                return NULL;
        }
    }
    for (State state = 0; state < moves->state_count; state++)
        if (!add_transition_states(context, hmmt, state, &transitions, &emissions))
            return NULL;
    // The empty word takes no transition, so it needs a silent state.
    SCOPED_NUMBER Number empty = {0};
    for (uint32_t start = 0; start < moves->start_count; start++)
        number_add_product(&empty, start_weight(moves, start), final_weight(moves, moves->starts[start]));
    SCOPED_MEMORY bool *is_silent = ALLOCATE(context, moves->arc_count + (size_t)1, bool);
    if (!is_silent || (!number_is_zero(empty) &&
                       (names_add_unique(context, transitions.state_names, "empty") == NO_INDEX ||
                        !builder_add_start(context, &transitions, moves->arc_count, empty) ||
                        !builder_add_final(context, &transitions, moves->arc_count, number_integer(1)))))
        return NULL;
    is_silent[moves->arc_count] = true;
    return hmm_finish(context, &transitions, &emissions, hmmt->machine.alphabet,
                      (HmmOptions){.is_silent = is_silent});
}

Machine *hmm_from_machine(Context *context, const Machine *machine, bool emits_on_transitions) {
    const Hmm *hmm = as_hmm(machine);
    if (hmm && (hmm->joint != NULL) == emits_on_transitions)
        return machine_retain(machine);
    if (hmm && hmm->joint)
        return AS_MACHINE(hmm_from_hmmt(context, hmm));
    SCOPED(Automaton) *pfa = pfa_from_machine(context, machine);
    SCOPED(Hmm) *hmmt = pfa ? hmmt_from_pfa(context, pfa) : NULL;
    return hmmt ? hmm_from_machine(context, &hmmt->machine, emits_on_transitions) : NULL;
}
