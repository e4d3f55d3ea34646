#include "runtime/model/hmm_expansion.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/model/rewrite.h"

// The weight of going from a state that has just emitted, or from the start, through silent states to each
// emitting one, and last of stopping on the way. `weights` comes with the first move, and is left all zeros.
static bool add_moves_from(Context *context, Builder *builder, const Hmm *hmm, State source,
                           Number *weights) {
    const Automaton *transitions = hmm->transitions;
    State end = transitions->state_count;
    IndexVector order = hmm->silence.order;
    bool going = true;
    silence_spread(&hmm->silence, weights, hmm->machine.is_exact, false);
    for (size_t i = 0; i < order.count; i++) {
        SCOPED_NUMBER Number weight = number_take(&weights[order.items[i]]);
        if (number_is_zero(weight))
            continue;
        number_add_product(&weights[end], weight, final_weight(transitions, order.items[i]));
        FOR_EACH_ARC(arc, transitions, order.items[i])
            if (!hmm_is_silent(hmm, transitions->targets[arc]))
                number_add_product(&weights[transitions->targets[arc]], weight, arc_weight(transitions, arc));
    }
    for (State target = 0; going && target <= end; target++) {
        SCOPED_NUMBER Number weight = number_take(&weights[target]);
        if (!number_is_zero(weight))
            going = source == NO_INDEX ? builder_add_start(context, builder, target, weight)
                                       : builder_add_arc(context, builder, source, 0, target, weight);
    }
    return going;
}

static bool add_moves(Context *context, Builder *builder, const Hmm *hmm, Number *weights) {
    const Automaton *transitions = hmm->transitions;
    State end = transitions->state_count;
    bool ends_anywhere = !hmm->has_finals && !hmm->machine.is_endless;
    for (uint32_t start = 0; start < transitions->start_count; start++) {
        weights[transitions->starts[start]] = number_copy(start_weight(transitions, start));
        if (ends_anywhere)
            number_increase(&weights[end], start_weight(transitions, start));
    }
    bool going = add_moves_from(context, builder, hmm, NO_INDEX, weights);
    for (State state = 0; going && state < end; state++) {
        if (hmm_is_silent(hmm, state))
            continue;
        bool meets_silence = false;
        FOR_EACH_ARC(arc, transitions, state) {
            State target = transitions->targets[arc];
            meets_silence |= hmm_is_silent(hmm, target);
            if (hmm_is_silent(hmm, target))
                weights[target] = number_copy(arc_weight(transitions, arc));
            else
                going = going &&
                        builder_add_arc(context, builder, state, 0, target, arc_weight(transitions, arc));
        }
        going = going && (!meets_silence || add_moves_from(context, builder, hmm, state, weights)) &&
                builder_add_arc(context, builder, state, 0, end,
                                ends_anywhere ? number_integer(1) : final_weight(transitions, state));
    }
    return going && builder_add_final(context, builder, end, number_integer(!hmm->machine.is_endless));
}

const Automaton *hmm_moves(Context *context, const Hmm *hmm) {
    if (hmm->joint || is_plain_hmm(hmm))
        return hmm->transitions;
    if (hmm->moves)
        return hmm->moves;
    SCOPED(Builder) builder = {.weights = weight_kind_of(&hmm->machine)};
    SCOPED_NUMBERS Number *weights = numbers_create(context, hmm->transitions->state_count + (size_t)1);
    Automaton *moves = weights && add_moves(context, &builder, hmm, weights)
                           ? builder_finish(context, &builder, hmm->transitions->machine.alphabet)
                           : NULL;
    // Another thread may have been quicker.
    if (moves && !atomic_compare_exchange_strong(&((Hmm *)hmm)->moves, &(Automaton *){NULL}, moves))
        automaton_release(moves);
    return moves ? hmm->moves : NULL;
}

// The transitions that an emission goes with: all of the state's, or in an HMMT its own.
static ArcRange transitions_of(const Hmm *hmm, bool on_transitions, State state, uint32_t emission) {
    const Automaton *transitions = hmm->transitions;
    if (!on_transitions)
        return (ArcRange){transitions->rows[state], transitions->rows[state + 1]};
    uint32_t arc = automaton_find_arc_to(transitions, state, 0, hmm->emissions->targets[emission]);
    return arc == NO_INDEX ? (ArcRange){0} : (ArcRange){arc, arc + 1};
}

static bool add_joint_row(Context *context, Builder *builder, const Hmm *hmm, bool on_transitions,
                          State state) {
    FOR_EACH_ARC(emission, hmm->emissions, state) {
        ArcRange range = transitions_of(hmm, on_transitions, state, emission);
        for (uint32_t arc = range.begin; arc < range.end; arc++) {
            SCOPED_NUMBER Number weight =
                number_multiply(arc_weight(hmm->emissions, emission), arc_weight(hmm->transitions, arc));
            if (!builder_add_arc(context, builder, state, hmm->emissions->symbols[emission],
                                 hmm->transitions->targets[arc], weight))
                return false;
        }
    }
    return true;
}

static Automaton *finish_pfa(Context *context, Builder *builder, const Hmm *hmm) {
    builder->is_typed = true;
    Automaton *pfa = builder_finish(context, builder, hmm->machine.alphabet);
    // Two rows that each just pass as summing to 1 may multiply to one that does not.
    if (pfa && hmm->machine.is_stochastic && !pfa->machine.is_stochastic) {
        pfa->machine.is_stochastic = true;
        pfa->machine.is_endless = hmm->machine.is_endless;
        pfa->slack = TYPED_SLACK;
    }
    return pfa;
}

// The PFA of an HMMT or a plain HMM (Dupont et al. 2005), whose states are about to emit.
static Automaton *joint_automaton(Context *context, const Hmm *hmm, bool on_transitions) {
    static const Symbol no_arcs[] = {NO_INDEX};
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&hmm->machine),
               .state_names = names_retain(hmm->transitions->state_names)};
    if (!builder_add_copy(context, &builder, hmm->transitions, (Renumbering){.symbols = no_arcs}))
        return NULL;
    for (State state = 0; state < hmm->transitions->state_count; state++)
        if (!add_joint_row(context, &builder, hmm, on_transitions, state))
            return NULL;
    return finish_pfa(context, &builder, hmm);
}

// `numbers` has the PFA's state for each that emits.
static bool add_emitting_arcs(Context *context, Builder *builder, const Hmm *hmm, const State *numbers,
                              State source, State target, Number move) {
    if (target == hmm->transitions->state_count)
        return builder_add_final(context, builder, source, move);
    FOR_EACH_ARC(arc, hmm->emissions, target) {
        SCOPED_NUMBER Number weight = number_multiply(move, arc_weight(hmm->emissions, arc));
        if (!builder_add_arc(context, builder, source, hmm->emissions->symbols[arc], numbers[target], weight))
            return false;
    }
    return true;
}

// Here a state is one that has just emitted, so that it can stop, and a chain gives a deterministic PFA. One
// more comes first, and is the start.
static Automaton *automaton_after_emitting(Context *context, const Hmm *hmm) {
    const Automaton *moves = hmm_moves(context, hmm);
    uint32_t states = hmm->transitions->state_count;
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&hmm->machine), .state_names = names_create(context)};
    SCOPED_MEMORY State *numbers = ALLOCATE(context, states, State);
    const Names *names = hmm->transitions->state_names;
    const char *first = names && names_find(names, "start", strlen("start")) != NO_INDEX ? "start'" : "start";
    bool going = !context_failed(context) && names_add_unique(context, builder.state_names, first) == 0 &&
                 builder_add_start(context, &builder, 0, number_integer(1));
    for (State state = 0; going && state < states; state++)
        if (!hmm_is_silent(hmm, state)) {
            numbers[state] =
                names_add_unique(context, builder.state_names, STATE_NAME(hmm->transitions, state));
            going = numbers[state] != NO_INDEX;
        }
    for (uint32_t start = 0; going && start < moves->start_count; start++)
        going = add_emitting_arcs(context, &builder, hmm, numbers, 0, moves->starts[start],
                                  start_weight(moves, start));
    for (State state = 0; going && state < states; state++)
        FOR_EACH_ARC(arc, moves, state)
            going = going && add_emitting_arcs(context, &builder, hmm, numbers, numbers[state],
                                               moves->targets[arc], arc_weight(moves, arc));
    return going ? finish_pfa(context, &builder, hmm) : NULL;
}

Automaton *hmm_expand(Context *context, const Hmm *hmm, bool on_transitions) {
    return on_transitions || (is_plain_hmm(hmm) && !hmm->is_chain)
               ? joint_automaton(context, hmm, on_transitions)
               : automaton_after_emitting(context, hmm);
}
