#include "runtime/model/posterior.h"

#include "runtime/base/components.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"

typedef struct {
    Machine machine;
    Automaton *prior, *likelihood;
    Number *backward; // A row for each state of the prior.
    Number total;
} Posterior;

static const MachineOperations posterior_operations;

static Number *backward_row(const Posterior *posterior, State state) {
    return posterior->backward + (size_t)state * posterior->likelihood->state_count;
}

typedef struct {
    State source, target;
    Number weight; // Borrowed.
} LikelihoodArc;

// Those of symbol a end up from ends[a] to ends[a + 1] - 1.
static LikelihoodArc *arcs_by_symbol(Context *context, const Automaton *automaton, bool exact,
                                     uint32_t *ends) {
    LikelihoodArc *arcs = ALLOCATE(context, automaton->arc_count, LikelihoodArc);
    for (uint32_t arc = 0; arc < automaton->arc_count; arc++)
        ends[automaton->symbols[arc] + 2]++;
    for (Symbol symbol = 0; symbol < machine_symbol_count(&automaton->machine); symbol++)
        ends[symbol + 2] += ends[symbol + 1];
    for (State state = 0; arcs && state < automaton->state_count; state++)
        FOR_EACH_ARC(arc, automaton, state)
            arcs[ends[automaton->symbols[arc] + 1]++] = (LikelihoodArc){
                state, automaton->targets[arc], weights_get_as(&automaton->weights, arc, exact)};
    return arcs;
}

// The arcs of one source are neighbours, so their sum is scaled once.
static void add_arcs(Number *row, Number weight, const Number *onward, const LikelihoodArc *arc,
                     const LikelihoodArc *end) {
    while (arc < end) {
        State source = arc->source;
        SCOPED_NUMBER Number sum = number_copy(arc->weight);
        number_scale(&sum, onward[arc->target]);
        for (arc++; arc < end && arc->source == source; arc++)
            number_add_product(&sum, arc->weight, onward[arc->target]);
        number_scale(&sum, weight);
        if (number_is_zero(row[source]))
            row[source] = number_take(&sum);
        else
            number_increase(&row[source], sum);
    }
}

static bool sum_backwards(Context *context, Posterior *posterior, const State *order) {
    const Automaton *prior = posterior->prior;
    const Automaton *likelihood = posterior->likelihood;
    bool exact = posterior->machine.is_exact;
    SCOPED_MEMORY uint32_t *ends =
        ALLOCATE(context, (size_t)machine_symbol_count(&prior->machine) + 2, uint32_t);
    SCOPED_MEMORY LikelihoodArc *arcs = ends ? arcs_by_symbol(context, likelihood, exact, ends) : NULL;
    posterior->backward = numbers_create(context, size_product(prior->state_count, likelihood->state_count));
    for (uint32_t i = 0; arcs && posterior->backward && i < prior->state_count && keep_going(context); i++) {
        Number *row = backward_row(posterior, order[i]);
        for (State state = 0; state < likelihood->state_count; state++)
            row[state] = prior->is_final[order[i]]
                             ? number_multiply(final_weight(prior, order[i]), final_weight(likelihood, state))
                             : number_whole(0, exact);
        FOR_EACH_ARC(arc, prior, order[i])
            add_arcs(row, weights_get_as(&prior->weights, arc, exact),
                     backward_row(posterior, prior->targets[arc]), arcs + ends[prior->symbols[arc]],
                     arcs + ends[prior->symbols[arc] + 1]);
    }
    for (uint32_t i = 0; !context_failed(context) && i < prior->start_count; i++) {
        for (uint32_t j = 0; j < likelihood->start_count; j++) {
            SCOPED_NUMBER Number weight =
                number_multiply(start_weight(prior, i), start_weight(likelihood, j));
            number_add_product(&posterior->total, weight,
                               backward_row(posterior, prior->starts[i])[likelihood->starts[j]]);
        }
    }
    return !context_failed(context) && keep_going(context);
}

static bool is_acyclic(const Automaton *automaton, const Components *components) {
    for (State state = 0; state < automaton->state_count; state++)
        FOR_EACH_ARC(arc, automaton, state)
            if (automaton->targets[arc] == state)
                return false;
    return components->count == automaton->state_count;
}

Machine *posterior_create(Context *context, const Automaton *prior, const Automaton *likelihood) {
    SCOPED(Components) order = {0};
    if (!components_find(context, prior->state_count, prior->rows, prior->targets, &order) ||
        !is_acyclic(prior, &order))
        return NULL;
    SCOPED(Machine) *machine =
        machine_allocate(context, sizeof(Posterior), &posterior_operations, prior->machine.alphabet);
    if (machine == NULL)
        return NULL;
    Posterior *posterior = (Posterior *)machine;
    posterior->prior = automaton_retain(prior);
    posterior->likelihood = automaton_retain(likelihood);
    machine->key_width = 2;
    machine->is_exact = prior->machine.is_exact && likelihood->machine.is_exact;
    machine->is_deterministic = prior->machine.is_deterministic && likelihood->machine.is_deterministic;
    machine->is_stochastic = true;
    return sum_backwards(context, posterior, order.members) && !number_is_zero(posterior->total)
               ? TAKE(machine)
               : NULL;
}

// a × b × the backward weight of `to`, over `before`.
static bool add_weighed(Stepper *stepper, const State *to, Number a, Number b, Number before) {
    SCOPED_NUMBER Number weight = number_multiply(a, b);
    number_scale(&weight, backward_row((const Posterior *)stepper->machine, to[0])[to[1]]);
    number_replace(&weight, number_divide(weight, before));
    return stepper_add_move(stepper, to, stepper->exact ? weight : number_to_float(weight));
}

static bool list_starts(Stepper *stepper) {
    const Posterior *posterior = (const Posterior *)stepper->machine;
    for (uint32_t i = 0; i < posterior->prior->start_count; i++)
        for (uint32_t j = 0; j < posterior->likelihood->start_count; j++)
            if (!add_weighed(stepper,
                             (State[]){posterior->prior->starts[i], posterior->likelihood->starts[j]},
                             start_weight(posterior->prior, i), start_weight(posterior->likelihood, j),
                             posterior->total))
                return false;
    return true;
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    const Posterior *posterior = (const Posterior *)stepper->machine;
    const Automaton *prior = posterior->prior;
    const Automaton *likelihood = posterior->likelihood;
    Number before = backward_row(posterior, key[0])[key[1]];
    if (symbol == END_OF_WORD) {
        SCOPED_NUMBER Number weight =
            number_multiply(final_weight(prior, key[0]), final_weight(likelihood, key[1]));
        number_replace(&weight, number_divide(weight, before));
        return stepper_add_move(stepper, key, stepper->exact ? weight : number_to_float(weight));
    }
    ArcRange firsts = automaton_arcs_for(prior, key[0], symbol);
    ArcRange seconds = automaton_arcs_for(likelihood, key[1], symbol);
    for (uint32_t i = firsts.begin; i < firsts.end; i++)
        for (uint32_t j = seconds.begin; j < seconds.end; j++)
            if (!add_weighed(stepper, (State[]){prior->targets[i], likelihood->targets[j]},
                             arc_weight(prior, i), arc_weight(likelihood, j), before))
                return false;
    return true;
}

static bool list_predictions(Stepper *stepper, const State *key) {
    const Automaton *prior = ((const Posterior *)stepper->machine)->prior;
    SCOPED(Stepper) moves = {stepper->context, stepper->machine, stepper->exact};
    for (uint32_t arc = prior->rows[key[0]], end = prior->rows[key[0] + 1]; arc <= end; arc++) {
        Symbol symbol = arc < end ? prior->symbols[arc] : END_OF_WORD;
        if (arc + 1 < end && prior->symbols[arc + 1] == symbol)
            continue;
        if (!stepper_moves(&moves, key, symbol))
            return false;
        SCOPED_NUMBER Number sum = numbers_sum(moves.weights.items, moves.weights.count);
        if (!stepper_add_prediction(stepper, symbol, sum))
            return false;
    }
    return true;
}

static const char *kind(const Machine *machine) {
    return machine->is_deterministic ? "dpfa" : "pfa";
}

static void clear(Machine *machine) {
    Posterior *posterior = (Posterior *)machine;
    automaton_release(posterior->prior);
    automaton_release(posterior->likelihood);
    numbers_free(posterior->backward);
    number_release(&posterior->total);
}

static Machine *convert(Context *context, const Machine *machine, bool exact) {
    const Posterior *posterior = (const Posterior *)machine;
    WeightKind weights = exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
    SCOPED(Automaton) *prior = automaton_with_weights(context, posterior->prior, weights);
    SCOPED(Automaton) *likelihood =
        prior ? automaton_with_weights(context, posterior->likelihood, weights) : NULL;
    return likelihood ? posterior_create(context, prior, likelihood) : NULL;
}

static MachineSize stored_size(const Machine *machine) {
    const Posterior *posterior = (const Posterior *)machine;
    return (MachineSize){(size_t)posterior->prior->state_count + posterior->likelihood->state_count,
                         (size_t)posterior->prior->arc_count + posterior->likelihood->arc_count};
}

static size_t parameter_count(const Machine *machine) {
    const Posterior *posterior = (const Posterior *)machine;
    return machine_parameter_count(&posterior->prior->machine) +
           machine_parameter_count(&posterior->likelihood->machine);
}

static bool has_full_support(const Machine *machine) {
    (void)machine;
    return false;
}

static Automaton *expand(Context *context, const Machine *machine) {
    return expand_by_steps(context, machine, NULL);
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    const Posterior *posterior = (const Posterior *)machine;
    text_printf(text, "(%s,%s)", STATE_NAME(posterior->prior, key[0]),
                STATE_NAME(posterior->likelihood, key[1]));
}

static const MachineOperations posterior_operations = OPERATIONS_OF(FORM_POSTERIOR);
