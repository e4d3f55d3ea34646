// Builds the reachable states of a compact machine, breadth first, through the stepping interface.

#include <string.h>

#include "runtime/model/factored.h"
#include "runtime/model/ngram.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"

enum { MOST_NAMED_STATES = 20000, MOST_NAMED_FACTORS = 8, STATES_BEFORE_PROBE = 20000 };

typedef struct {
    Stepper stepper;
    Builder builder;
    KeyTable states;
    State *key;
    State first_dead_end;
} Expansion;

static void clear_expansion(Expansion *expansion) {
    stepper_clear(&expansion->stepper);
    builder_clear(&expansion->builder);
    key_table_clear(&expansion->states);
    release(expansion->key);
}

DEFINE_SCOPED_VALUE(Expansion, clear_expansion)

static size_t key_size(const Machine *machine) {
    return machine->key_width * sizeof(State);
}

static State number_of_move(Context *context, KeyTable *states, const Stepper *stepper, size_t move) {
    State state = key_table_add(context, states, stepper_move_key(stepper, move), key_size(stepper->machine));
    if (state == NO_INDEX || state < context->limits.max_states)
        return state;
    fail_limit(context, "written out, this %s would have more than %zu states",
               stepper->machine->is_acceptor ? "product" : "model", context->limits.max_states);
    hint(context, "prob, predict and generate need no expansion; --max-states raises the limit");
    return NO_INDEX;
}

// The same states without the arithmetic of their weights.
static Machine *outline_of(Context *context, const Factored *factored) {
    SCOPED(AutomatonList) outlines = {0};
    for (uint32_t i = 0; i < factored->factor_count; i++)
        if (!automaton_list_adopt(context, &outlines,
                                  automaton_with_weights(context, factored->factors[i], WEIGHTS_NONE)))
            return NULL;
    return AS_MACHINE(factored_create(context, outlines.items, outlines.count));
}

// Takes one random step from `key`, or jumps to a state seen before once the walk stops finding new ones.
static bool wander(Context *context, Stepper *stepper, KeyTable *seen, State *key, Random *random) {
    if (!stepper_moves(stepper, key, (Symbol)random_below(random, machine_symbol_count(stepper->machine))))
        return false;
    uint32_t known = seen->count;
    State state = stepper_move_count(stepper) > 0 ? number_of_move(context, seen, stepper, 0) : 0;
    if (state == NO_INDEX)
        return false;
    if (seen->count == known)
        state = (State)random_below(random, known);
    memcpy(key, key_table_key(seen, state), key_size(stepper->machine));
    return true;
}

// Fails if a random walk meets more states than the limit. A breadth-first search would follow every arc
// of a good part of them first, which takes many times the time and memory. The walk ends when it is no
// longer finding enough new states to get there.
static bool probe_size(Context *context, const Factored *factored, const State *start) {
    enum { BATCH = 1 << 14 };
    SCOPED(Machine) *outline = outline_of(context, factored);
    SCOPED(Stepper) stepper = {context, outline, true};
    SCOPED(KeyTable) seen = {0};
    SCOPED_MEMORY State *key = duplicate(context, start, factored->factor_count, sizeof *key);
    if (outline == NULL || key == NULL || key_table_add(context, &seen, key, key_size(outline)) == NO_INDEX)
        return false;
    Random random = random_stream(0, 0);
    for (uint32_t known = 0; known == 0 || seen.count - known > BATCH / 16;) {
        known = seen.count;
        for (size_t step = 0; step < BATCH; step++)
            if (!wander(context, &stepper, &seen, key, &random))
                return false;
        progress(context, "counting states: %u", seen.count);
    }
    return true;
}

static bool may_pass_limit(const Context *context, const Factored *factored) {
    double bound = 1;
    for (uint32_t i = 0; i < factored->factor_count; i++)
        bound *= factored->factors[i]->state_count;
    return factored->machine.is_deterministic && bound > (double)context->limits.max_states;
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

static bool add_event(Context *context, Expansion *expansion, State state, Chance chance) {
    Stepper *stepper = &expansion->stepper;
    if (chance.symbol == END_OF_WORD)
        return builder_add_final(context, &expansion->builder, state, chance.weight);
    if (!stepper_moves(stepper, expansion->key, chance.symbol))
        return false;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        State target = number_of_move(context, &expansion->states, stepper, move);
        if (target == NO_INDEX || !builder_add_arc(context, &expansion->builder, state, chance.symbol, target,
                                                   stepper->weights.items[move]))
            return false;
    }
    return true;
}

static bool add_row(Context *context, Expansion *expansion, State state) {
    Stepper *stepper = &expansion->stepper;
    memcpy(expansion->key, key_table_key(&expansion->states, state), key_size(stepper->machine));
    if (!stepper_chances(stepper, expansion->key))
        return false;
    if (stepper->chances.count == 0 && expansion->first_dead_end == NO_INDEX)
        expansion->first_dead_end = state;
    for (size_t i = 0; i < stepper->chances.count; i++)
        if (!add_event(context, expansion, state, stepper->chances.items[i]))
            return false;
    return true;
}

static bool add_rows(Context *context, Expansion *expansion) {
    const Factored *factored = as_factored(expansion->stepper.machine);
    bool needs_probe = factored && may_pass_limit(context, factored);
    for (State state = 0; state < expansion->states.count; state++) {
        if (!add_row(context, expansion, state))
            return false;
        if (needs_probe && expansion->states.count > STATES_BEFORE_PROBE) {
            needs_probe = false;
            if (!probe_size(context, factored, key_table_key(&expansion->states, 0)))
                return false;
        }
        if (state % 1024 == 1023)
            progress(context, "expanding: %u states", expansion->states.count);
    }
    return true;
}

static bool name_states(Context *context, Expansion *expansion) {
    const Machine *machine = expansion->stepper.machine;
    if (expansion->states.count > MOST_NAMED_STATES || machine->key_width > MOST_NAMED_FACTORS)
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

Automaton *machine_expand(Context *context, const Machine *machine) {
    if (machine->operations->expand)
        return machine->operations->expand(context, machine);
    if (as_ngram(machine) && !ngram_check_expansion(context, as_ngram(machine)))
        return NULL;
    SCOPED(Expansion)
    expansion = {
        .stepper = {context, machine, machine->is_exact},
        .builder = {.weights = weight_kind_of(machine)},
        .key = ALLOCATE(context, machine->key_width, State),
        .first_dead_end = NO_INDEX,
    };
    if (expansion.key == NULL || !add_starts(context, &expansion) || !add_rows(context, &expansion) ||
        !name_states(context, &expansion))
        return NULL;
    key_table_clear(&expansion.states);
    Automaton *automaton = builder_finish(context, &expansion.builder, machine->alphabet);
    if (automaton && machine->is_stochastic && expansion.first_dead_end != NO_INDEX)
        warn(context,
             "the state %s is a dead end, where the factors agree on nothing, so the mass is below 1",
             STATE_NAME(automaton, expansion.first_dead_end));
    return automaton;
}
