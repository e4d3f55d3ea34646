#include "runtime/algebra/language.h"

#include "runtime/algebra/linear_equality.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/components.h"
#include "runtime/model/hmm.h"
#include "runtime/model/rewrite.h"

Automaton *automaton_prune(Context *context, const Automaton *automaton) {
    if (!automaton->machine.is_endless)
        return automaton_trim(context, automaton);
    SCOPED_MEMORY bool *reachable = reachable_states(context, automaton);
    return reachable ? automaton_restricted(context, automaton, reachable) : NULL;
}

Automaton *automaton_outline(Context *context, const Automaton *automaton) {
    SCOPED(Automaton) *stopping = automaton_stopping(context, automaton);
    return stopping ? automaton_with_weights(context, stopping, WEIGHTS_NONE) : NULL;
}

Automaton *automaton_support(Context *context, const Automaton *automaton) {
    if (!paths_may_cancel(automaton))
        return automaton_outline(context, automaton);
    fail(context,
         "this wfa has negative weights, so its paths can cancel, and the words that remain need not "
         "have any acceptor");
    hint(context, "`words(M, n)` lists those up to a length");
    return NULL;
}

bool automaton_is_empty(Context *context, const Automaton *automaton, bool *empty) {
    SCOPED(Automaton) *pruned = automaton_prune(context, automaton);
    if (pruned == NULL)
        return false;
    *empty = pruned->state_count == 0;
    if (!paths_may_cancel(pruned))
        return true;
    SCOPED(Witness) witness = {0};
    bool answered = first_nonzero_word(context, pruned, &witness);
    *empty = !witness.found;
    return answered;
}

bool automaton_has_cycle(Context *context, const Automaton *automaton, bool *has_cycle) {
    SCOPED(Components) components = {0};
    if (!components_find(context, automaton->state_count, automaton->rows, automaton->targets, &components))
        return false;
    *has_cycle = false;
    for (State state = 0; state < automaton->state_count && !*has_cycle; state++)
        FOR_EACH_ARC(arc, automaton, state)
            *has_cycle |= automaton->symbols[arc] != EPSILON &&
                          components.of_node[automaton->targets[arc]] == components.of_node[state];
    return true;
}

bool automaton_is_finite(Context *context, const Automaton *automaton, bool *finite) {
    SCOPED(Automaton) *pruned = automaton_prune(context, automaton);
    bool has_cycle = false;
    if (pruned == NULL || !automaton_has_cycle(context, pruned, &has_cycle))
        return false;
    *finite = !has_cycle;
    if (*finite || !paths_may_cancel(pruned))
        return true;
    fail(context, "this wfa has negative weights, so the paths through its cycles may cancel");
    return hint(context,
                "with n states, it is finite just if `words(M, 2 * n)` has no word of n symbols or more");
}

bool machine_is_consistent(Context *context, const Machine *machine, bool *consistent) {
    const Hmm *hmm = as_hmm(machine);
    SCOPED(Automaton) *automaton =
        hmm ? automaton_retain(hmm->transitions) : machine_expand(context, machine);
    if (automaton == NULL)
        return false;
    SCOPED_MEMORY bool *good =
        (hmm && !hmm->has_finals ? reachable_states : useful_states)(context, automaton);
    *consistent = machine->is_acceptor || (machine->is_stochastic && automaton->machine.is_stochastic);
    for (State state = 0; good && state < automaton->state_count; state++)
        *consistent &= good[state];
    return good != NULL;
}

// Reaches back from the states of the order in that range, over ε-transitions or over the other arcs.
// ε-transitions add to the range as they go.
static void reach_back(const Automaton *automaton, const IncomingArcs *incoming, EndDistances *distances,
                       size_t begin, bool by_epsilons) {
    IndexVector *order = &distances->order;
    size_t end = order->count;
    for (size_t i = begin; i < (by_epsilons ? order->count : end) && alarm_current() < ALARM_TIMEOUT; i++) {
        State state = order->items[i];
        for (uint32_t entry = incoming->rows[state]; entry < incoming->rows[state + 1]; entry++) {
            State source = incoming->sources[entry];
            if (distances->lengths[source] != NO_INDEX ||
                (automaton->symbols[incoming->arcs[entry]] == EPSILON) != by_epsilons)
                continue;
            distances->lengths[source] = distances->lengths[state] + !by_epsilons;
            order->items[order->count++] = source;
        }
    }
}

bool end_distances_find(Context *context, const Automaton *automaton, EndDistances *distances) {
    SCOPED(IncomingArcs) incoming = {0};
    distances->lengths = indices_filled(context, automaton->state_count, NO_INDEX);
    if (distances->lengths == NULL || !vector_reserve(context, &distances->order, automaton->state_count) ||
        !incoming_arcs_find(context, automaton, &incoming))
        return false;
    for (State state = 0; state < automaton->state_count; state++) {
        if (automaton->is_final[state]) {
            distances->lengths[state] = 0;
            distances->order.items[distances->order.count++] = state;
        }
    }
    for (size_t begin = 0, end = 0; begin < distances->order.count; begin = end) {
        reach_back(automaton, &incoming, distances, begin, true);
        end = distances->order.count;
        reach_back(automaton, &incoming, distances, begin, false);
    }
    return keep_going(context);
}

void end_distances_clear(EndDistances *distances) {
    RELEASE_ALL(distances->lengths, distances->order.items);
    *distances = (EndDistances){0};
}
