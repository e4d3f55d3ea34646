#include "runtime/algebra/minimize.h"

#include "runtime/algebra/acceptor_rows.h"
#include "runtime/algebra/determinize.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/partition.h"
#include "runtime/algebra/trim.h"
#include "runtime/algebra/weight_classes.h"
#include "runtime/model/rewrite.h"

// The classes of states, in the order of the result.
typedef struct {
    uint32_t *classes;           // For each old state.
    State *numbers;              // For each class, its new state.
    IndexVector representatives; // For each new state, the old one that stands for it.
    Names *names;
} Quotient;

DEFINE_CLEANUP(Quotient, quotient) {
    RELEASE_ALL(quotient->classes, quotient->numbers, quotient->representatives.items);
    names_release(quotient->names);
}

static State new_state(const Quotient *quotient, State old) {
    return quotient->numbers[quotient->classes[old]];
}

static void meet(Quotient *quotient, State old) {
    if (new_state(quotient, old) != NO_INDEX)
        return;
    quotient->numbers[quotient->classes[old]] = (State)quotient->representatives.count;
    quotient->representatives.items[quotient->representatives.count++] = old;
}

static bool order_classes(Context *context, Quotient *quotient, const Automaton *automaton,
                          bool keeps_names) {
    quotient->numbers = indices_filled(context, automaton->state_count, NO_INDEX);
    if (quotient->classes == NULL || quotient->numbers == NULL ||
        !vector_reserve(context, &quotient->representatives, automaton->state_count))
        return false;
    meet(quotient, automaton->starts[0]);
    for (size_t i = 0; i < quotient->representatives.count; i++) {
        if (!keep_going(context))
            return false;
        FOR_EACH_ARC(arc, automaton, quotient->representatives.items[i])
            meet(quotient, automaton->targets[arc]);
    }
    if (!keeps_names || automaton->state_names == NULL)
        return true;
    quotient->names = names_create(context);
    for (size_t i = 0; quotient->names && i < quotient->representatives.count; i++)
        if (names_add_unique(context, quotient->names,
                             STATE_NAME(automaton, quotient->representatives.items[i])) == NO_INDEX)
            return false;
    return quotient->names != NULL;
}

static uint32_t *acceptor_classes(Context *context, const Automaton *dfa) {
    SCOPED_MEMORY uint32_t *finality = ALLOCATE(context, dfa->state_count, uint32_t);
    if (finality == NULL)
        return NULL;
    for (State state = 0; state < dfa->state_count; state++)
        finality[state] = dfa->is_final[state];
    return coarsest_partition(context, dfa, (Colours){finality, 2},
                              (Colours){dfa->symbols, machine_symbol_count(&dfa->machine)});
}

static Automaton *minimize_dfa(Context *context, const Automaton *dfa, const Automaton *original) {
    SCOPED(Quotient) quotient = {.classes = acceptor_classes(context, dfa)};
    SCOPED(AcceptorRows) rows = {0};
    if (!order_classes(context, &quotient, dfa, original->machine.is_deterministic))
        return NULL;
    for (size_t i = 0; i < quotient.representatives.count; i++) {
        State representative = quotient.representatives.items[i];
        if (!acceptor_rows_add_state(context, &rows, dfa->is_final[representative]))
            return NULL;
        FOR_EACH_ARC(arc, dfa, representative)
            if (!acceptor_rows_add_arc(context, &rows, dfa->symbols[arc],
                                       new_state(&quotient, dfa->targets[arc])))
                return NULL;
    }
    Automaton *result = acceptor_rows_finish(context, &rows, dfa->machine.alphabet, quotient.names);
    if (result)
        result->is_complement = original->is_complement;
    return result;
}

// Each state's weight for its first shortest ending. Divided by these, proportional states become equal.
// In a distribution they already are, so its scales are 1.
static Number *state_scales(Context *context, const Automaton *model) {
    SCOPED_NUMBERS Number *scales = numbers_create(context, model->state_count);
    SCOPED(EndDistances) distances = {0};
    if (scales == NULL || !end_distances_find(context, model, &distances))
        return NULL;
    for (State state = 0; state < model->state_count; state++)
        scales[state] =
            model->machine.is_stochastic ? number_integer(1) : number_copy(final_weight(model, state));
    for (size_t i = 0; i < distances.order.count && keep_going(context); i++) {
        State state = distances.order.items[i];
        FOR_EACH_ARC(arc, model, state)
            if (number_is_zero(scales[state]) &&
                distances.lengths[model->targets[arc]] < distances.lengths[state])
                scales[state] = number_multiply(arc_weight(model, arc), scales[model->targets[arc]]);
    }
    return !context_failed(context) && keep_going(context) ? TAKE(scales) : NULL;
}

static Number rescaled(Number weight, Number multiplier, Number divisor) {
    SCOPED_NUMBER Number ratio = number_divide(multiplier, divisor);
    return number_multiply(weight, ratio);
}

static uint32_t *model_classes(Context *context, const Automaton *model, const Number *scales) {
    SCOPED_NUMBERS Number *stops = numbers_create(context, model->state_count);
    SCOPED_NUMBERS Number *weights = numbers_create(context, model->arc_count);
    if (stops == NULL || weights == NULL)
        return NULL;
    for (State state = 0; state < model->state_count && keep_going(context); state++) {
        stops[state] = number_divide(final_weight(model, state), scales[state]);
        FOR_EACH_ARC(arc, model, state)
            weights[arc] = rescaled(arc_weight(model, arc), scales[model->targets[arc]], scales[state]);
    }
    if (context_failed(context))
        return NULL;
    uint32_t stop_count = 0;
    uint32_t weight_count = 0;
    SCOPED_MEMORY uint32_t *by_stop = weight_classes(context, stops, NULL, model->state_count, &stop_count);
    SCOPED_MEMORY uint32_t *by_weight =
        weight_classes(context, weights, model->symbols, model->arc_count, &weight_count);
    if (by_stop == NULL || by_weight == NULL)
        return NULL;
    return coarsest_partition(context, model, (Colours){by_stop, stop_count},
                              (Colours){by_weight, weight_count});
}

static Automaton *minimize_model(Context *context, const Automaton *model) {
    SCOPED_NUMBERS Number *scales = state_scales(context, model);
    SCOPED(Quotient) quotient = {.classes = scales ? model_classes(context, model, scales) : NULL};
    if (scales == NULL || !order_classes(context, &quotient, model, true))
        return NULL;
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&model->machine),
               .is_typed = model->machine.is_stochastic,
               .slack = model->slack,
               .state_names = TAKE(quotient.names)};
    if (!builder_add_start(context, &builder, 0, start_weight(model, 0)))
        return NULL;
    for (State state = 0; state < quotient.representatives.count; state++) {
        State representative = quotient.representatives.items[state];
        if (!builder_add_final(context, &builder, state, final_weight(model, representative)))
            return NULL;
        FOR_EACH_ARC(arc, model, representative) {
            State target = new_state(&quotient, model->targets[arc]);
            SCOPED_NUMBER Number weight = rescaled(arc_weight(model, arc), scales[model->targets[arc]],
                                                   scales[quotient.representatives.items[target]]);
            if (!builder_add_arc(context, &builder, state, model->symbols[arc], target, weight))
                return NULL;
        }
    }
    return builder_finish(context, &builder, model->machine.alphabet);
}

Automaton *automaton_minimize(Context *context, const Automaton *automaton) {
    SCOPED(Automaton) *trimmed = automaton_prune(context, automaton);
    if (trimmed && !trimmed->machine.is_acceptor && !trimmed->machine.is_deterministic) {
        fail(context,
             "only a deterministic model can be minimized, and this one has a choice of arcs or starts");
        hint(context, "`reduce(M)` gives an equal model with the fewest states");
        return NULL;
    }
    // Every set of useful states is useful, so the DFA needs no trimming of its own.
    SCOPED(Automaton) *dfa = trimmed ? automaton_determinize(context, trimmed) : NULL;
    automaton_release(TAKE(trimmed));
    if (dfa == NULL || dfa->state_count == 0)
        return TAKE(dfa);
    return dfa->machine.is_acceptor ? minimize_dfa(context, dfa, automaton) : minimize_model(context, dfa);
}
