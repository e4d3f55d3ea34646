#include "runtime/model/factored.h"

#include <string.h>

#include "runtime/model/observer.h"
#include "runtime/model/probe.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"

static const MachineOperations factored_operations;

bool automaton_list_adopt(Context *context, AutomatonList *list, Automaton *automaton) {
    if (automaton && vector_push(context, list, automaton))
        return true;
    automaton_release(automaton);
    return false;
}

bool automaton_list_add_factors(Context *context, AutomatonList *list, const Machine *machine) {
    const Factored *factored = as_factored(machine);
    if (factored == NULL)
        return automaton_list_adopt(context, list, machine_expand(context, machine));
    for (uint32_t i = 0; i < factored->factor_count; i++)
        if (!automaton_list_adopt(context, list, automaton_retain(factored->factors[i])))
            return false;
    return true;
}

void automaton_list_clear(AutomatonList *list) {
    for (size_t i = 0; i < list->count; i++)
        automaton_release(list->items[i]);
    release(list->items);
    *list = (AutomatonList){0};
}

static bool check_factor(Context *context, const Automaton *factor) {
    if (factor->has_negative_weights)
        return fail(context, "a factor of a co-emission product cannot have a negative weight");
    if (!factor->machine.is_acceptor || factor->machine.is_deterministic)
        return true;
    fail(context, "an acceptor in a product must be a dfa, and this is an nfa");
    return hint(context, "use determinize(L), or & for the plain intersection");
}

static Names *united_alphabet(Context *context, Automaton *const *factors, size_t count) {
    Names *alphabet = names_retain(factors[0]->machine.alphabet);
    for (size_t i = 1; alphabet && i < count; i++) {
        SCOPED(Names) *previous = alphabet;
        alphabet = names_union(context, previous, factors[i]->machine.alphabet);
    }
    return alphabet;
}

static bool can_stop(const Automaton *factor) {
    return memchr(factor->is_final, true, factor->state_count) != NULL;
}

static void find_facts(Machine *machine, Automaton *const *factors, size_t count) {
    machine->key_width = (uint32_t)count;
    machine->is_acceptor = machine->is_exact = machine->is_deterministic = true;
    for (size_t i = 0; i < count; i++) {
        machine->is_acceptor &= factors[i]->machine.is_acceptor;
        machine->is_exact &= factors[i]->machine.is_exact;
        machine->is_deterministic &= factors[i]->machine.is_deterministic;
        machine->is_endless |= !can_stop(factors[i]);
    }
    machine->is_stochastic = !machine->is_acceptor;
    machine->is_endless &= machine->is_stochastic;
}

static Automaton *conformed(Context *context, const Automaton *factor, const Machine *product) {
    SCOPED(Machine) *converted = machine_convert(context, &factor->machine, product->is_exact);
    return converted ? automaton_over(context, as_automaton(converted), product->alphabet) : NULL;
}

Factored *factored_create(Context *context, Automaton *const *factors, size_t count) {
    if (count == 0) {
        fail(context, "a product needs at least one factor");
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (!check_factor(context, factors[i]))
            return NULL;
    SCOPED(Names) *alphabet = united_alphabet(context, factors, count);
    SCOPED(Factored) *factored =
        alphabet ? machine_allocate(context, sizeof *factored, &factored_operations, alphabet) : NULL;
    if (factored == NULL)
        return NULL;
    find_facts(&factored->machine, factors, count);
    SCOPED(AutomatonList) list = {0};
    for (size_t i = 0; i < count; i++)
        if (!automaton_list_adopt(context, &list, conformed(context, factors[i], &factored->machine)))
            return NULL;
    factored->factors = list.items;
    factored->factor_count = (uint32_t)count;
    list = (AutomatonList){0};
    Machine *machine = &factored->machine;
    Context probe = context_silent(context, context->random);
    if (machine->is_stochastic && !machine->is_endless &&
        !probe_endlessness(&probe, factored, &machine->is_endless) && probe.error.kind != ERROR_LIMIT)
        context_adopt_error(context, &probe);
    return context_failed(context) ? NULL : TAKE(factored);
}

static const char *kind(const Machine *machine) {
    return machine->is_acceptor ? "factored dfa" : "factored";
}

static void clear(Machine *machine) {
    Factored *factored = (Factored *)machine;
    automaton_list_clear(&(AutomatonList){.items = factored->factors, .count = factored->factor_count});
}

static Machine *convert(Context *context, const Machine *machine, bool exact) {
    const Factored *factored = as_factored(machine);
    SCOPED(AutomatonList) list = {0};
    for (uint32_t i = 0; i < factored->factor_count; i++)
        if (!automaton_list_adopt(
                context, &list, (Automaton *)machine_convert(context, &factored->factors[i]->machine, exact)))
            return NULL;
    return AS_MACHINE(factored_create(context, list.items, list.count));
}

static size_t parameter_count(const Machine *machine) {
    const Factored *factored = as_factored(machine);
    size_t count = 0;
    for (uint32_t i = 0; i < factored->factor_count; i++)
        count += machine_parameter_count(&factored->factors[i]->machine);
    return count;
}

static MachineSize stored_size(const Machine *machine) {
    const Factored *factored = as_factored(machine);
    MachineSize size = {0};
    for (uint32_t i = 0; i < factored->factor_count; i++) {
        size.states += factored->factors[i]->state_count;
        size.arcs += factored->factors[i]->arc_count;
    }
    return size;
}

static bool has_full_support(const Machine *machine) {
    const Factored *factored = as_factored(machine);
    for (uint32_t i = 0; i < factored->factor_count; i++)
        if (factored->factors[i]->start_count == 0 ||
            !has_full_rows(factored->factors[i], !machine->is_endless))
            return false;
    return true;
}

static bool probe_size(Context *context, const Machine *machine, size_t *at_least) {
    const Factored *factored = as_factored(machine);
    double bound = 1;
    for (uint32_t i = 0; i < factored->factor_count; i++)
        bound *= factored->factors[i]->state_count;
    return !machine->is_deterministic || bound <= (double)context->limits.max_states ||
           probe_state_count(context, factored, context->limits.max_states, at_least);
}

static Automaton *expand(Context *context, const Machine *machine) {
    return expand_by_steps(context, machine, probe_size);
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    const Factored *factored = as_factored(machine);
    for (uint32_t i = 0; i < factored->factor_count; i++) {
        text_append(text, i > 0 ? "," : "");
        text_append(text, STATE_NAME(factored->factors[i], key[i]));
    }
}

// The stepper's scratch holds, for the state in its scratch key, the probability of each symbol and then of
// stopping, and last the sum that they were divided by.

static void multiply_by_row(Number *probabilities, size_t symbol_count, const Automaton *factor, State state,
                            bool exact) {
    uint32_t arc = factor->rows[state];
    for (Symbol symbol = 0; symbol < symbol_count; symbol++) {
        SCOPED_NUMBER Number total = {0};
        for (bool first = true; arc < factor->rows[state + 1] && factor->symbols[arc] == symbol;
             first = false) {
            Number weight = weights_get_as(&factor->weights, arc++, exact);
            number_replace(&total, first ? number_copy(weight) : number_add(total, weight));
        }
        number_scale(&probabilities[symbol], total);
    }
    number_scale(&probabilities[symbol_count], final_weight(factor, state));
}

static bool find_probabilities(Stepper *stepper, const State *key) {
    const Factored *factored = as_factored(stepper->machine);
    size_t events = (size_t)machine_symbol_count(stepper->machine) + 1;
    if (stepper_remembers(stepper, key))
        return true;
    if (!stepper_remember(stepper, key, events + 1))
        return false;
    Number *probabilities = stepper->scratch;
    for (size_t event = 0; event < events; event++)
        number_replace(&probabilities[event], number_whole(1, stepper->exact));
    for (uint32_t i = 0; i < factored->factor_count; i++)
        multiply_by_row(probabilities, events - 1, factored->factors[i], key[i], stepper->exact);
    number_replace(&probabilities[events],
                   stepper->machine->is_acceptor ? number_integer(1) : numbers_sum(probabilities, events));
    for (size_t event = 0; event < events; event++)
        number_replace(&probabilities[event], number_divide(probabilities[event], probabilities[events]));
    return stepper->machine->is_acceptor || OBSERVE(stepper->context, rescaled, factored, key, probabilities);
}

static bool list_predictions(Stepper *stepper, const State *key) {
    return find_probabilities(stepper, key) && stepper_add_scratch(stepper);
}

// One factor's options: its starts, or its arcs for a symbol.
typedef struct {
    const State *states;
    const Weights *weights;
    ArcRange range;
} Options;

static Options options_of(const Automaton *factor, const State *state, Symbol symbol) {
    if (state == NULL)
        return (Options){factor->starts, &factor->start_weights, {0, factor->start_count}};
    return (Options){factor->targets, &factor->weights, automaton_arcs_for(factor, *state, symbol)};
}

// Gives each move so far every one of the factor's options, sharing its weight out among them.
static bool branch(Stepper *stepper, uint32_t factor, Options options) {
    size_t width = stepper->machine->key_width;
    size_t count = stepper_move_count(stepper);
    size_t added = count * (options.range.end - options.range.begin - 1);
    if (!check_state_count(stepper->context, count + added, "the product") ||
        !vector_reserve(stepper->context, &stepper->keys, added * width))
        return false;
    SCOPED_NUMBER Number total = {0};
    for (uint32_t option = options.range.begin; option < options.range.end; option++)
        number_increase(&total, weights_get_as(options.weights, option, stepper->exact));
    for (size_t move = 0; move < count; move++) {
        SCOPED_NUMBER Number unit = number_divide(stepper->weights.items[move], total);
        for (uint32_t option = options.range.begin + 1; option < options.range.end; option++) {
            SCOPED_NUMBER Number weight =
                number_multiply(unit, weights_get_as(options.weights, option, stepper->exact));
            if (!stepper_add_move(stepper, stepper_move_key(stepper, move), weight))
                return false;
            stepper->keys.items[stepper->keys.count - width + factor] = options.states[option];
        }
        number_replace(
            &stepper->weights.items[move],
            number_multiply(unit, weights_get_as(options.weights, options.range.begin, stepper->exact)));
    }
    return true;
}

// Lists every combination of the factors' options, with `weight` in all. A NULL key asks for the starts.
static bool list_combinations(Stepper *stepper, const State *key, Symbol symbol, Number weight) {
    const Factored *factored = as_factored(stepper->machine);
    Context *context = stepper->context;
    if (!vector_reserve(context, &stepper->keys, factored->factor_count))
        return false;
    for (uint32_t i = 0; i < factored->factor_count; i++) {
        Options options = options_of(factored->factors[i], key ? &key[i] : NULL, symbol);
        if (options.range.begin == options.range.end)
            return true;
        stepper->keys.items[i] = options.states[options.range.begin];
    }
    stepper->keys.count = factored->factor_count;
    if (!vector_push(context, &stepper->weights, number_copy(weight)))
        return false;
    for (uint32_t i = 0; !stepper->machine->is_deterministic && i < factored->factor_count; i++) {
        Options options = options_of(factored->factors[i], key ? &key[i] : NULL, symbol);
        if (options.range.end - options.range.begin > 1 && !branch(stepper, i, options))
            return false;
    }
    return true;
}

static bool list_starts(Stepper *stepper) {
    return list_combinations(stepper, NULL, 0, number_whole(1, stepper->exact));
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    if (stepper->machine->is_acceptor && symbol != END_OF_WORD)
        return list_combinations(stepper, key, symbol, number_whole(1, stepper->exact));
    if (!find_probabilities(stepper, key))
        return false;
    if (symbol == END_OF_WORD)
        return stepper_add_move(stepper, key, stepper->scratch[machine_symbol_count(stepper->machine)]);
    return number_is_zero(stepper->scratch[symbol]) ||
           list_combinations(stepper, key, symbol, stepper->scratch[symbol]);
}

static const MachineOperations factored_operations = OPERATIONS_OF(FORM_FACTORED);
