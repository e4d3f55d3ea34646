// Conversions among HMMs, HMMTs and PFAs that never stop.

#include "lang/show/explain/narrators.h"
#include "runtime/model/hmm.h"

// Borrowed.
static Number weight_of(const Automaton *automaton, State source, Symbol symbol, State target) {
    uint32_t arc = automaton_find_arc_to(automaton, source, symbol, target);
    return arc == NO_INDEX ? number_integer(0) : arc_weight(automaton, arc);
}

static void narrate_to_pfa(Working *working, const Hmm *hmm, const Automaton *pfa) {
    if (!hmm->joint && (hmm->is_chain || !is_plain_hmm(hmm))) {
        say(working,
            "Each arc of the PFA weighs the transition A times the emission B of its target. The arcs from "
            "one more state, the start, have the start probabilities for A.");
        if (hmm->silence.is_silent)
            say(working, "The silent states are left out, and A sums the paths through them.");
        return;
    }
    say(working, "Each arc of the PFA weighs the transition A times the emission B.%s",
        hmm->has_finals ? "" : " No state is final.");
    for (State state = 0; state < pfa->state_count; state++) {
        FOR_EACH_ARC(arc, pfa, state) {
            State target = pfa->targets[arc];
            if (working_has_room(working))
                equation(working, "%s` on `%s → %s` weighs `%n·%n = %n", STATE_NAME(pfa, state),
                         shown_symbol(&pfa->machine, pfa->symbols[arc]), STATE_NAME(pfa, target),
                         weight_of(hmm->transitions, state, 0, target),
                         weight_of(hmm->emissions, state, pfa->symbols[arc], hmm->joint ? target : state),
                         arc_weight(pfa, arc));
        }
    }
}

static void write_transition(Working *working, const Automaton *pfa, const Hmm *hmmt, State state,
                             uint32_t transition) {
    State target = hmmt->transitions->targets[transition];
    Number total = arc_weight(hmmt->transitions, transition);
    size_t terms = 0;
    equation_part(working, "A(%s, %s) = ", STATE_NAME(pfa, state), STATE_NAME(pfa, target));
    FOR_EACH_ARC(arc, pfa, state)
        if (pfa->targets[arc] == target && terms++ < MAX_TERMS)
            equation_part(working, terms > 1 ? " + %n" : "%n", arc_weight(pfa, arc));
    equation(working, terms > MAX_TERMS ? " + … = %n" : terms > 1 ? " = %n" : "", total);
    FOR_EACH_ARC(arc, pfa, state)
        if (pfa->targets[arc] == target && working_has_room(working))
            equation(working, "B(%s, %s, %s) = %q / %q = %n", STATE_NAME(pfa, state),
                     shown_symbol(&pfa->machine, pfa->symbols[arc]), STATE_NAME(pfa, target),
                     arc_weight(pfa, arc), total,
                     weight_of(hmmt->emissions, state, pfa->symbols[arc], target));
}

static void narrate_to_hmmt(Working *working, const Automaton *pfa, const Hmm *hmmt) {
    say(working, "A transition A is the sum of the arcs between two states, and an emission B is one arc's "
                 "share of it.");
    for (State state = 0; state < pfa->state_count; state++)
        FOR_EACH_ARC(transition, hmmt->transitions, state)
            if (working_has_room(working))
                write_transition(working, pfa, hmmt, state, transition);
}

// The HMM's states have the numbers of the HMMT's transitions.
static void narrate_to_hmm(Working *working, const Automaton *moves, const Automaton *result) {
    say(working, "The HMM has a state p,q for each transition p → q, which emits as that transition does.");
    say(working, "It starts with the probability of starting in p and moving to q:");
    uint32_t place = 0;
    for (uint32_t start = 0; start < moves->start_count; start++) {
        FOR_EACH_ARC(arc, moves, moves->starts[start]) {
            if (working_has_room(working))
                equation(working, "i(%s) = %n·%n = %n", STATE_NAME(result, arc), start_weight(moves, start),
                         arc_weight(moves, arc), start_weight(result, place));
            place++;
        }
    }
    working_resume(working);
    say(working, "It moves on to q,r with the probability of q → r:");
    for (State state = 0; state < result->state_count; state++)
        FOR_EACH_ARC(arc, result, state)
            if (working_has_room(working))
                equation(working, "A(%s → %s) = %n", STATE_NAME(result, state),
                         STATE_NAME(result, result->targets[arc]), arc_weight(result, arc));
}

bool narrate_conversion(Context *context, const Machine *from, const Machine *to) {
    Working *working = context->observer_data;
    if (!working_section(working, from))
        return true;
    if (as_automaton(to))
        narrate_to_pfa(working, as_hmm(from), as_automaton(to));
    else if (as_automaton(from))
        narrate_to_hmmt(working, as_automaton(from), as_hmm(to));
    else
        narrate_to_hmm(working, as_hmm(from)->transitions, as_hmm(to)->transitions);
    return true;
}
