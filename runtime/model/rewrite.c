#include "runtime/model/rewrite.h"

#include "runtime/base/number_text.h"

static State renumbered(Renumbering renumbering, State state) {
    State number = renumbering.states ? renumbering.states[state] : state;
    return number == NO_INDEX ? NO_INDEX : number + renumbering.offset;
}

static Number converted(const Builder *builder, const Weights *weights, size_t index) {
    if (builder->weights == WEIGHTS_EXACT)
        return number_to_exact(weights_get(weights, index));
    return weights_get_float(weights, index);
}

static bool copy_row(Context *context, Builder *builder, const Automaton *automaton, Renumbering renumbering,
                     State state) {
    State source = renumbered(renumbering, state);
    FOR_EACH_ARC(arc, automaton, state) {
        State target = renumbered(renumbering, automaton->targets[arc]);
        Symbol symbol = automaton->symbols[arc];
        if (renumbering.symbols && symbol != EPSILON)
            symbol = renumbering.symbols[symbol];
        if (target == NO_INDEX || symbol == NO_INDEX)
            continue;
        SCOPED_NUMBER Number weight = converted(builder, &automaton->weights, arc);
        if (!builder_add_arc(context, builder, source, symbol, target, weight))
            return false;
    }
    bool stops = automaton->is_final[state] && !renumbering.without_finals;
    SCOPED_NUMBER Number weight = stops ? converted(builder, &automaton->final_weights, state) : (Number){0};
    return builder_add_final(context, builder, source, weight);
}

bool builder_add_copy(Context *context, Builder *builder, const Automaton *automaton,
                      Renumbering renumbering) {
    builder->slack += automaton->slack;
    for (uint32_t start = 0; !renumbering.without_starts && start < automaton->start_count; start++) {
        State state = renumbered(renumbering, automaton->starts[start]);
        SCOPED_NUMBER Number weight = converted(builder, &automaton->start_weights, start);
        if (state != NO_INDEX && !builder_add_start(context, builder, state, weight))
            return false;
    }
    for (State state = 0; state < automaton->state_count; state++)
        if (renumbered(renumbering, state) != NO_INDEX &&
            !copy_row(context, builder, automaton, renumbering, state))
            return false;
    return true;
}

Automaton *automaton_with_weights(Context *context, const Automaton *automaton, WeightKind weights) {
    if (weight_kind_of(&automaton->machine) == weights)
        return automaton_retain(automaton);
    SCOPED(Builder) builder = {.weights = weights, .state_names = names_retain(automaton->state_names)};
    if (!builder_add_copy(context, &builder, automaton, (Renumbering){0}))
        return NULL;
    return builder_finish(context, &builder, automaton->machine.alphabet);
}

Automaton *automaton_over(Context *context, const Automaton *automaton, const Names *alphabet) {
    if (names_equal(automaton->machine.alphabet, alphabet))
        return automaton_retain(automaton);
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&automaton->machine),
               .state_names = names_retain(automaton->state_names)};
    SCOPED_MEMORY Symbol *symbols = names_mapping(context, automaton->machine.alphabet, alphabet);
    if (symbols == NULL || !builder_add_copy(context, &builder, automaton, (Renumbering){.symbols = symbols}))
        return NULL;
    return builder_finish(context, &builder, alphabet);
}

Automaton *automaton_stopping_anywhere(Context *context, const Automaton *automaton) {
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&automaton->machine),
               .state_names = names_retain(automaton->state_names)};
    bool going = builder_add_copy(context, &builder, automaton, (Renumbering){0});
    for (State state = 0; going && state < automaton->state_count; state++)
        going = builder_add_final(context, &builder, state, number_integer(1));
    return going ? builder_finish(context, &builder, automaton->machine.alphabet) : NULL;
}

Automaton *automaton_stopping(Context *context, const Automaton *automaton) {
    return automaton->machine.is_endless ? automaton_stopping_anywhere(context, automaton)
                                         : automaton_retain(automaton);
}

Automaton *expand_keeping_words(Context *context, const Machine *machine) {
    SCOPED(Automaton) *expanded = machine_expand(context, machine);
    bool has_lost_words = expanded && machine->is_endless && !expanded->machine.is_endless;
    return has_lost_words ? automaton_stopping_anywhere(context, expanded) : TAKE(expanded);
}

static Automaton *expand_over(Context *context, const Machine *machine, const Names *alphabet) {
    SCOPED(Automaton) *expanded = expand_keeping_words(context, machine);
    return expanded ? automaton_over(context, expanded, alphabet) : NULL;
}

bool expand_both(Context *context, const Machine *a, const Machine *b, Automaton **left, Automaton **right) {
    SCOPED(Names) *alphabet = names_union(context, a->alphabet, b->alphabet);
    SCOPED(Automaton) *first = alphabet ? expand_over(context, a, alphabet) : NULL;
    if (first == NULL)
        return false;
    *right = a == b ? automaton_retain(first) : expand_over(context, b, alphabet);
    if (*right == NULL)
        return false;
    *left = TAKE(first);
    return true;
}

static Names *kept_names(Context *context, const Names *names, const bool *keep) {
    SCOPED(Names) *kept = names_create(context);
    for (State state = 0; kept && state < names_count(names); state++)
        if (!keep_going(context) || (keep[state] && names_add(context, kept, names_text(names, state),
                                                              names_length(names, state)) == NO_INDEX))
            return NULL;
    return TAKE(kept);
}

Automaton *automaton_restricted(Context *context, const Automaton *automaton, const bool *keep) {
    SCOPED_MEMORY State *states = ALLOCATE(context, automaton->state_count, State);
    if (states == NULL)
        return NULL;
    uint32_t count = 0;
    for (State state = 0; state < automaton->state_count; state++)
        states[state] = keep[state] ? count++ : NO_INDEX;
    if (count == automaton->state_count)
        return automaton_retain(automaton);
    SCOPED(Builder) builder = {.weights = weight_kind_of(&automaton->machine)};
    if (automaton->state_names) {
        builder.state_names = kept_names(context, automaton->state_names, keep);
        if (builder.state_names == NULL)
            return NULL;
    }
    if (!builder_add_copy(context, &builder, automaton, (Renumbering){.states = states}))
        return NULL;
    return builder_finish(context, &builder, automaton->machine.alphabet);
}
