// The intersection, and the rescaling in a co-emission product.

#include "lang/show/explain/narrators.h"

typedef struct {
    Working *working;
    const Automaton *left, *right, *product;
    const KeyTable *pairs;
} Intersection;

static const State *pair_of(const Intersection *both, State state) {
    return key_table_key(both->pairs, state);
}

static void write_pair(const Intersection *both, State state) {
    const State *pair = pair_of(both, state);
    equation_part(both->working, "(%s, %s)", STATE_NAME(both->left, pair[0]),
                  STATE_NAME(both->right, pair[1]));
}

static void end_with_weights(const Intersection *both, Number left, Number right, Number product) {
    equation(both->working, both->product->machine.is_acceptor ? "" : "` weighs `%n·%n = %n", left, right,
             product);
}

static Number start_weight_of(const Automaton *automaton, State state) {
    uint32_t start = 0;
    while (automaton->starts[start] != state)
        start++;
    return start_weight(automaton, start);
}

static void write_pair_row(const Intersection *both, State state) {
    const State *pair = pair_of(both, state);
    FOR_EACH_ARC(arc, both->product, state) {
        if (!working_has_room(both->working))
            continue;
        Symbol symbol = both->product->symbols[arc];
        const State *target = pair_of(both, both->product->targets[arc]);
        write_pair(both, state);
        equation_part(both->working, "` on `%s → ", shown_symbol(&both->product->machine, symbol));
        write_pair(both, both->product->targets[arc]);
        end_with_weights(
            both, arc_weight(both->left, automaton_find_arc_to(both->left, pair[0], symbol, target[0])),
            arc_weight(both->right, automaton_find_arc_to(both->right, pair[1], symbol, target[1])),
            arc_weight(both->product, arc));
    }
    if (!both->product->is_final[state] || !working_has_room(both->working))
        return;
    equation_part(both->working, both->product->machine.is_acceptor ? "`final: `" : "`stopping in `");
    write_pair(both, state);
    end_with_weights(both, final_weight(both->left, pair[0]), final_weight(both->right, pair[1]),
                     final_weight(both->product, state));
}

bool narrate_intersection(Context *context, const Automaton *left, const Automaton *right,
                          const KeyTable *pairs, const Automaton *product) {
    Intersection both = {context->observer_data, left, right, product, pairs};
    if (!working_section(both.working, &product->machine))
        return true;
    say(both.working,
        "The intersection runs both automata at once, on the pairs of states that can be reached.");
    say(both.working, product->machine.is_acceptor
                          ? "A pair has an arc where both have one, and is final if both are."
                          : "The weights multiply, and are not rescaled.");
    for (uint32_t start = 0; start < product->start_count; start++) {
        if (!working_has_room(both.working))
            continue;
        const State *pair = pair_of(&both, product->starts[start]);
        equation_part(both.working, product->machine.is_acceptor ? "`start: `" : "`starting in `");
        write_pair(&both, product->starts[start]);
        end_with_weights(&both, start_weight_of(left, pair[0]), start_weight_of(right, pair[1]),
                         start_weight(product, start));
    }
    for (State state = 0; state < product->state_count && keep_going(context); state++)
        write_pair_row(&both, state);
    return !context_failed(context);
}

static Number event_weight(const Automaton *factor, State state, Symbol event) {
    if (event == END_OF_WORD)
        return number_copy(final_weight(factor, state));
    Number total = {0};
    ArcRange range = automaton_arcs_for(factor, state, event);
    for (uint32_t arc = range.begin; arc < range.end; arc++)
        number_increase(&total, arc_weight(factor, arc));
    return total;
}

static void write_event(Working *working, const Factored *product, const State *key, Symbol event,
                        Number chance, Number total) {
    equation_part(working, "P(%s) = ", shown_symbol(&product->machine, event));
    for (uint32_t i = 0; i < product->factor_count && i < MAX_TERMS; i++) {
        SCOPED_NUMBER Number weight = event_weight(product->factors[i], key[i], event);
        equation_part(working, i > 0 ? "·%n" : "(%n", weight);
    }
    SCOPED_NUMBER Number together = number_multiply(chance, total);
    equation(working, product->factor_count > MAX_TERMS ? "·…) / Z = %q / Z = %n" : ") / Z = %q / Z = %n",
             together, chance);
}

static bool narrate_rescaling(Context *context, const Factored *product, const State *key,
                              const Number *chances) {
    Working *working = context->observer_data;
    Symbol count = machine_symbol_count(&product->machine);
    if (!working_has_room(working))
        return true;
    for (uint32_t i = 0; i < product->factor_count && i < MAX_MEMBERS; i++)
        say_part(working, i > 0 ? ", %s" : "In (%s", STATE_NAME(product->factors[i], key[i]));
    say_part(working, product->factor_count > MAX_MEMBERS ? ", …)" : ")");
    say(working,
        number_is_zero(chances[count + 1]) ? " the factors agree on nothing: it is a dead end."
                                           : " the products sum to Z = %n:",
        chances[count + 1]);
    for (Symbol event = 0; event <= count; event++)
        if (!number_is_zero(chances[event]) && working_has_room(working))
            write_event(working, product, key, event < count ? event : END_OF_WORD, chances[event],
                        chances[count + 1]);
    return true;
}

static bool introduce_product(Working *working) {
    if (!working_section(working, NULL))
        return false;
    say(working,
        "In each state of a co-emission product, the factors' chances for each symbol, and for stopping, "
        "are multiplied, and then divided by the sum Z of those products.");
    return true;
}

// Making the product computes nothing, so its first states are written out to show the rescaling.
bool narrate_product(Context *context, const Factored *product) {
    enum { MAX_STATES = 200 };
    static const Observer listener = {.rescaled = narrate_rescaling};
    Working *working = context->observer_data;
    if (product->machine.is_acceptor || !introduce_product(working))
        return true;
    Context trial = context_silent(context, context->random);
    trial.limits.max_states = MAX_STATES;
    trial.observer = &listener;
    trial.observer_data = working;
    SCOPED(Automaton) *expanded = machine_expand(&trial, &product->machine);
    working_resume(working);
    if (expanded == NULL && trial.error.kind == ERROR_LIMIT)
        say(working, "The product has more than %z states, and stays in factors.", (size_t)MAX_STATES);
    return trial.error.kind <= ERROR_LIMIT || context_adopt_error(context, &trial);
}

bool narrate_step_rescaling(Context *context, const Factored *product, const State *key,
                            const Number *chances) {
    Working *working = context->observer_data;
    if (working->lines_in_section == 0)
        introduce_product(working);
    return narrate_rescaling(context, product, key, chances);
}

bool narrate_chain(Context *context, const Machine *model, Word word, const Number *chances, size_t count,
                   Number weight) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    say(working,
        "The word's probability is the product of the chances of its steps, each given those before:");
    for (size_t i = 0; i < count; i++) {
        const char *name = shown_symbol(model, i < word.length ? word.symbols[i] : END_OF_WORD);
        if (number_is_zero(chances[i])) {
            working_resume(working);
            say(working, "The word gets 0 at step %z, where the model rules out %s.", i + 1, name);
            return true;
        }
        if (working_has_room(working))
            equation(working, "P%i(%s) = %n", i + 1, name, chances[i]);
    }
    working_resume(working);
    equation(working, "P = %n", weight);
    return true;
}
