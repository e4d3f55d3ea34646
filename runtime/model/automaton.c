#include "runtime/model/automaton.h"

#include <stdio.h>

#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"
#include "runtime/model/transducer.h"

uint32_t automaton_find_arc_to(const Automaton *automaton, State state, Symbol symbol, State target) {
    uint32_t low = automaton_seek(automaton, state, symbol);
    uint32_t high = automaton_seek(automaton, state, symbol + 1);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (automaton->targets[middle] == target)
            return middle;
        if (automaton->targets[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_INDEX;
}

const char *automaton_state_name(const Automaton *automaton, State state, NameBuffer *buffer) {
    if (automaton->state_names)
        return names_text(automaton->state_names, state);
    snprintf(buffer->digits, sizeof buffer->digits, "%u", state);
    return buffer->digits;
}

Number automaton_row_sum(const Automaton *automaton, State state) {
    Number sum = number_copy(final_weight(automaton, state));
    FOR_EACH_ARC(arc, automaton, state)
        number_increase(&sum, arc_weight(automaton, arc));
    return sum;
}

bool sums_to_one(Number sum) {
    return number_is_exact(sum) ? number_is_one(sum) : fabs(number_to_double(sum) - 1) <= TYPED_SLACK;
}

static bool has_negative(const Weights *weights, size_t count) {
    for (size_t i = 0; weights->doubles && i < count; i++)
        if (weights->doubles[i] <= 0 && number_sign(weights_get(weights, i)) < 0)
            return true;
    return false;
}

// Raises `*slack` to what the sum misses.
static bool is_nearly_one(Number sum, size_t terms, double allowed, double *slack) {
    // A weight that was computed has been rounded a few times, and the sum is rounded once for each term.
    enum { ROUNDINGS_OF_A_WEIGHT = 16 };
    if (number_is_exact(sum))
        return number_is_one(sum);
    double miss = fabs(number_to_double(sum) - 1);
    *slack = fmax(*slack, miss);
    return miss <= allowed + (double)(ROUNDINGS_OF_A_WEIGHT + terms) * DBL_EPSILON;
}

static bool is_stochastic(Automaton *automaton, double allowed) {
    SCOPED_NUMBER Number sum = {0};
    for (uint32_t start = 0; start < automaton->start_count; start++)
        number_increase(&sum, start_weight(automaton, start));
    double slack = 0;
    if (!is_nearly_one(sum, automaton->start_count, allowed, &slack))
        return false;
    for (State state = 0; state < automaton->state_count && alarm_current() < ALARM_TIMEOUT; state++) {
        number_replace(&sum, automaton_row_sum(automaton, state));
        if (!is_nearly_one(sum, automaton->rows[state + 1] - automaton->rows[state], allowed, &slack))
            return false;
    }
    automaton->slack = slack;
    return true;
}

void automaton_find_facts(Automaton *automaton, double allowed_slack) {
    Machine *machine = &automaton->machine;
    bool has_choice = automaton->start_count > 1;
    bool has_final = false;
    for (State state = 0; state < automaton->state_count; state++) {
        has_final |= automaton->is_final[state];
        FOR_EACH_ARC(arc, automaton, state) {
            automaton->has_epsilons |= automaton->symbols[arc] == EPSILON;
            has_choice |=
                arc > automaton->rows[state] && automaton->symbols[arc] == automaton->symbols[arc - 1];
        }
    }
    automaton->has_negative_weights = has_negative(&automaton->weights, automaton->arc_count) ||
                                      has_negative(&automaton->start_weights, automaton->start_count) ||
                                      has_negative(&automaton->final_weights, automaton->state_count);
    machine->is_deterministic = !has_choice && !automaton->has_epsilons;
    machine->is_stochastic =
        !machine->is_acceptor && !automaton->has_negative_weights && is_stochastic(automaton, allowed_slack);
    machine->is_endless = machine->is_stochastic && !has_final;
}

bool has_full_rows(const Automaton *automaton, bool must_stop) {
    for (State state = 0; state < automaton->state_count; state++) {
        uint32_t symbols = 0;
        FOR_EACH_ARC(arc, automaton, state)
            symbols += automaton->symbols[arc] == symbols;
        if (symbols < machine_symbol_count(&automaton->machine) || (must_stop && !automaton->is_final[state]))
            return false;
    }
    return !automaton->has_negative_weights;
}

static const char *kind(const Machine *machine) {
    if (is_transducer(machine))
        return "fst";
    if (machine->is_acceptor)
        return machine->is_deterministic ? "dfa" : "nfa";
    if (!machine->is_stochastic)
        return "wfa";
    return machine->is_deterministic ? "dpfa" : "pfa";
}

static void clear(Machine *machine) {
    Automaton *automaton = (Automaton *)machine;
    names_release(automaton->state_names);
    tapes_free(automaton->tapes);
    RELEASE_ALL(automaton->rows, automaton->symbols, automaton->targets, automaton->starts,
                automaton->is_final);
    weights_clear(&automaton->weights);
    weights_clear(&automaton->start_weights);
    weights_clear(&automaton->final_weights);
}

static Machine *convert(Context *context, const Machine *machine, bool exact) {
    return AS_MACHINE(
        automaton_with_weights(context, as_automaton(machine), exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT));
}

static size_t parameter_count(const Machine *machine) {
    size_t states = as_automaton(machine)->state_count;
    size_t symbols = machine_symbol_count(machine);
    if (machine->with_epsilon)
        return ((symbols + 1) * states + 2) * states;
    return machine->is_deterministic ? (symbols + 1) * states : (symbols * states + 2) * states;
}

static Automaton *expand(Context *context, const Machine *machine) {
    (void)context;
    return automaton_retain(as_automaton(machine));
}

static MachineSize stored_size(const Machine *machine) {
    return (MachineSize){as_automaton(machine)->state_count, as_automaton(machine)->arc_count};
}

static bool has_full_support(const Machine *machine) {
    return as_automaton(machine)->start_count > 0 &&
           has_full_rows(as_automaton(machine), !machine->is_endless);
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    text_append(text, STATE_NAME(as_automaton(machine), *key));
}

static bool list_starts(Stepper *stepper) {
    return stepper_add_starts_of(stepper, as_automaton(stepper->machine));
}

static bool list_predictions(Stepper *stepper, const State *key) {
    return stepper_add_predictions_of(stepper, as_automaton(stepper->machine), *key);
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    return stepper_add_moves_of(stepper, as_automaton(stepper->machine), *key, symbol, number_integer(1));
}

const MachineOperations automaton_operations = OPERATIONS_OF(FORM_AUTOMATON);
