// Builds the reachable states of a compact machine, breadth first, through the stepping interface.

#include <string.h>

#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"

enum { MAX_NAMED_STATES = 20000, MAX_NAMED_FACTORS = 8, STATES_BEFORE_PROBE = 20000 };

typedef struct {
    Stepper stepper;
    Builder builder;
    KeyTable states;
    State *key;
    State first_dead_end;
    StateProbe *probe;
} Expansion;

DEFINE_CLEANUP(Expansion, expansion) {
    stepper_clear(&expansion->stepper);
    builder_clear(&expansion->builder);
    key_table_clear(&expansion->states);
    release(expansion->key);
}

static size_t key_size(const Machine *machine) {
    return machine->key_width * sizeof(State);
}

static bool fail_too_large(Context *context, const Machine *machine) {
    fail_limit(context, "written out, this %s would have more than %zu states",
               machine->is_acceptor ? "product" : "model", context->limits.max_states);
    return hint(context, "prob, predict and generate need no expansion; --max-states raises the limit");
}

static State number_of_move(Context *context, KeyTable *states, const Stepper *stepper, size_t move) {
    State state = key_table_add(context, states, stepper_move_key(stepper, move), key_size(stepper->machine));
    return state == NO_INDEX || state < context->limits.max_states ||
                   fail_too_large(context, stepper->machine)
               ? state
               : NO_INDEX;
}

static bool add_starts(Context *context, Expansion *expansion) {
    Stepper *stepper = &expansion->stepper;
    if (!stepper_starts(stepper))
        return false;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        State state = number_of_move(context, &expansion->states, stepper, move);
        if (state == NO_INDEX ||
            !builder_add_start(context, &expansion->builder, state, stepper->weights.items[move]))
            return false;
    }
    return true;
}

static bool add_event(Context *context, Expansion *expansion, State state, Prediction prediction) {
    Stepper *stepper = &expansion->stepper;
    if (prediction.symbol == END_OF_WORD)
        return builder_add_final(context, &expansion->builder, state, prediction.weight);
    if (!stepper_moves(stepper, expansion->key, prediction.symbol))
        return false;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        State target = number_of_move(context, &expansion->states, stepper, move);
        if (target == NO_INDEX || !builder_add_arc(context, &expansion->builder, state, prediction.symbol,
                                                   target, stepper->weights.items[move]))
            return false;
    }
    return true;
}

static bool add_row(Context *context, Expansion *expansion, State state) {
    Stepper *stepper = &expansion->stepper;
    memcpy(expansion->key, key_table_key(&expansion->states, state), key_size(stepper->machine));
    if (!stepper_predict(stepper, expansion->key))
        return false;
    if (stepper->predictions.count == 0 && expansion->first_dead_end == NO_INDEX)
        expansion->first_dead_end = state;
    for (size_t i = 0; i < stepper->predictions.count; i++)
        if (!add_event(context, expansion, state, stepper->predictions.items[i]))
            return false;
    return true;
}

static bool add_rows(Context *context, Expansion *expansion) {
    for (State state = 0; state < expansion->states.count; state++) {
        if (!add_row(context, expansion, state))
            return false;
        if (expansion->probe && expansion->states.count > STATES_BEFORE_PROBE) {
            size_t count = 0;
            if (!expansion->probe(context, expansion->stepper.machine, &count))
                return false;
            if (count > context->limits.max_states)
                return fail_too_large(context, expansion->stepper.machine);
            expansion->probe = NULL;
        }
        if (state % 1024 == 1023)
            progress(context, "expanding: %u states", expansion->states.count);
    }
    return true;
}

static bool name_states(Context *context, Expansion *expansion) {
    const Machine *machine = expansion->stepper.machine;
    if (expansion->states.count > MAX_NAMED_STATES || machine->key_width > MAX_NAMED_FACTORS)
        return true;
    Names *names = expansion->builder.state_names = names_create(context);
    SCOPED(Text) name = {0};
    for (State state = 0; names && state < expansion->states.count; state++) {
        text_truncate(&name, 0);
        machine->operations->append_state_name(&name, machine, key_table_key(&expansion->states, state));
        if (!text_check(context, &name) || names_add_unique(context, names, text_string(&name)) == NO_INDEX)
            return false;
    }
    return names != NULL;
}

Automaton *expand_by_steps(Context *context, const Machine *machine, StateProbe *probe) {
    SCOPED(Expansion)
    expansion = {
        .stepper = {context, machine, machine->is_exact},
        .builder = {.weights = weight_kind_of(machine), .is_typed = true},
        .key = ALLOCATE(context, machine->key_width, State),
        .first_dead_end = NO_INDEX,
        .probe = probe,
    };
    if (expansion.key == NULL || !add_starts(context, &expansion) || !add_rows(context, &expansion) ||
        !name_states(context, &expansion))
        return NULL;
    key_table_clear(&expansion.states);
    Automaton *automaton = builder_finish(context, &expansion.builder, machine->alphabet);
    if (automaton && machine->is_stochastic && expansion.first_dead_end != NO_INDEX)
        warn(context, "the state %s is a dead end, where the factors agree on nothing, so %s",
             STATE_NAME(automaton, expansion.first_dead_end),
             machine->is_endless ? "written out it is no endless PFA, and gives every word and prefix 0"
                                 : "the mass is below 1");
    return automaton;
}
