#include "runtime/algebra/epsilon.h"

#include "runtime/algebra/completions.h"
#include "runtime/base/components.h"
#include "runtime/base/linear.h"

// A way out of a component of the ε-graph: an arc's symbol and target, or END_OF_WORD. Every member can take
// it, each with a weight of its own.
typedef struct {
    uint32_t component;
    Symbol symbol;
    State target;
} Exit;

typedef struct {
    Context *context;
    const Automaton *automaton;
    Components components;
    uint32_t *places;       // Of each state among the members of its component.
    KeyTable exits;         // Component by component.
    VECTOR(Number) weights; // For each exit, those of the members. Empty for an acceptor.
    SizeVector first_exits, first_weights;
    Builder builder;
} Removal;

static void removal_clear(Removal *removal) {
    components_clear(&removal->components);
    release(removal->places);
    key_table_clear(&removal->exits);
    numbers_reset(removal->weights.items, removal->weights.count);
    release(removal->weights.items);
    release(removal->first_exits.items);
    release(removal->first_weights.items);
    builder_clear(&removal->builder);
}

DEFINE_SCOPED_VALUE(Removal, removal_clear)

static bool find_components(Removal *removal) {
    const Automaton *automaton = removal->automaton;
    SCOPED_MEMORY uint32_t *rows = ALLOCATE(removal->context, (size_t)automaton->state_count + 1, uint32_t);
    SCOPED_MEMORY State *targets = ALLOCATE(removal->context, automaton->arc_count, State);
    for (State state = 0, count = 0; rows && targets && state < automaton->state_count; rows[++state] = count)
        FOR_EACH_ARC(arc, automaton, state)
            if (automaton->symbols[arc] == EMPTY_MOVE)
                targets[count++] = automaton->targets[arc];
    removal->places = ALLOCATE(removal->context, automaton->state_count, uint32_t);
    return rows && targets && removal->places &&
           components_find(removal->context, automaton->state_count, rows, targets, &removal->components);
}

static uint32_t size_of(const Removal *removal, uint32_t component) {
    return removal->components.starts[component + 1] - removal->components.starts[component];
}

static Number *weight_of(const Removal *removal, size_t index, State member) {
    uint32_t component = removal->components.of_node[member];
    return removal->weights.items + removal->first_weights.items[component] + removal->places[member] +
           (index - removal->first_exits.items[component]) * size_of(removal, component);
}

static bool add_exit(Removal *removal, State source, Exit way, Number weight, Number factor) {
    way.component = removal->components.of_node[source];
    uint32_t count = removal->exits.count;
    uint32_t index = key_table_add(removal->context, &removal->exits, &way, sizeof way);
    if (index == NO_INDEX || removal->automaton->machine.is_acceptor)
        return index != NO_INDEX;
    for (uint32_t i = 0; index == count && i < size_of(removal, way.component); i++)
        if (!vector_push(removal->context, &removal->weights, number_integer(0)))
            return false;
    number_add_product(weight_of(removal, index, source), weight, factor);
    return true;
}

static Exit exit_at(const Removal *removal, size_t index) {
    return *(const Exit *)key_table_key(&removal->exits, (uint32_t)index);
}

static Number weight_at(const Removal *removal, size_t index, State member) {
    return removal->automaton->machine.is_acceptor ? number_integer(1) : *weight_of(removal, index, member);
}

// An ε-transition to a finished component takes over its exits, and one within the component joins `cycles`.
static bool gather_row(Removal *removal, State state, SparseMatrix *cycles) {
    const Automaton *automaton = removal->automaton;
    const Number one = number_integer(1);
    bool going = !automaton->is_final[state] ||
                 add_exit(removal, state, (Exit){.symbol = END_OF_WORD}, final_weight(automaton, state), one);
    for (uint32_t arc = automaton->rows[state]; going && arc < automaton->rows[state + 1]; arc++) {
        State target = automaton->targets[arc];
        Number weight = arc_weight(automaton, arc);
        uint32_t next = removal->components.of_node[target];
        if (automaton->symbols[arc] != EMPTY_MOVE)
            going = add_exit(removal, state, (Exit){0, automaton->symbols[arc], target}, weight, one);
        else if (next != removal->components.of_node[state])
            for (size_t i = removal->first_exits.items[next];
                 going && i < removal->first_exits.items[next + 1]; i++)
                going = add_exit(removal, state, exit_at(removal, i), weight_at(removal, i, target), weight);
        else if (!automaton->machine.is_acceptor)
            going = sparse_matrix_add(removal->context, cycles, removal->places[target], weight);
        going = going && keep_going(removal->context);
    }
    return going && (cycles->columns.count == 0 || sparse_matrix_end_row(removal->context, cycles));
}

static bool fail_to_converge(const Removal *removal, const State *members, SeriesOptions options) {
    Context *context = removal->context;
    if (options.divergent == NO_INDEX)
        return false;
    context_clear_error(context);
    fail(context, "the ε-cycles through the state \"%s\" weigh 1 or more%s, so their sum diverges",
         STATE_NAME(removal->automaton, members[options.divergent]),
         options.exact ? "" : ", to within rounding");
    context->error.state = members[options.divergent];
    return hint(context,
                "a path may go round them any number of times, so together they must weigh less than 1");
}

static bool close_component(Removal *removal, uint32_t component) {
    Context *context = removal->context;
    const State *members = removal->components.members + removal->components.starts[component];
    SCOPED(SparseMatrix) cycles = {0};
    bool going = vector_push(context, &removal->first_exits, removal->exits.count) &&
                 vector_push(context, &removal->first_weights, removal->weights.count);
    for (uint32_t i = 0; i < size_of(removal, component); i++)
        removal->places[members[i]] = i;
    for (uint32_t i = 0; going && i < size_of(removal, component); i++)
        going = gather_row(removal, members[i], &cycles);
    SeriesOptions options = {.exact = removal->automaton->machine.is_exact};
    for (size_t index = going ? removal->first_exits.items[component] : 0;
         going && index < removal->exits.count; index++) {
        if (cycles.size > 0 && !sum_series(context, &cycles, weight_of(removal, index, members[0]), &options))
            return fail_to_converge(removal, members, options);
        options.known_to_converge = true;
        Exit way = exit_at(removal, index);
        for (uint32_t i = 0; going && i < size_of(removal, component); i++) {
            Number weight = weight_at(removal, index, members[i]);
            going =
                way.symbol == END_OF_WORD
                    ? builder_add_final(context, &removal->builder, members[i], weight)
                    : builder_add_arc(context, &removal->builder, members[i], way.symbol, way.target, weight);
        }
    }
    return going;
}

Automaton *automaton_remove_epsilon(Context *context, const Automaton *automaton) {
    if (!automaton->has_empty_moves)
        return automaton_retain(automaton);
    SCOPED(Removal) removal = {context, automaton};
    removal.builder = (Builder){.weights = weight_kind_of(&automaton->machine),
                                .slack = automaton->slack,
                                .state_names = names_retain(automaton->state_names),
                                .state_count = automaton->state_count};
    bool going = find_components(&removal);
    for (uint32_t start = 0; going && start < automaton->start_count; start++)
        going = builder_add_start(context, &removal.builder, automaton->starts[start],
                                  start_weight(automaton, start));
    for (uint32_t component = 0; going && component < removal.components.count; component++)
        going = close_component(&removal, component);
    // Dividing by 1 - E magnifies rounding, so the rows get the slack of typed ones.
    return going ? finish_as_typed(context, &removal.builder, automaton->machine.alphabet) : NULL;
}

Automaton *automaton_keeping_epsilon(Context *context, Automaton *written) {
    if (written == NULL || written->machine.is_acceptor || !written->has_empty_moves)
        return written;
    Automaton *model = automaton_remove_epsilon(context, written);
    if (model == NULL) {
        automaton_release(written);
        return NULL;
    }
    if (written->machine.is_stochastic && !model->machine.is_stochastic) {
        warn(context,
             "probability is lost in ε-cycles that are never left, or to rounding in them, so this is a wfa");
        written->machine.is_stochastic = written->machine.is_endless = false;
    }
    model->machine.with_epsilon = &written->machine;
    return model;
}

Automaton *apply_as_written(Context *context, Automaton *(*operation)(Context *, const Automaton *),
                            const Automaton *automaton) {
    return automaton_keeping_epsilon(context, operation(context, automaton_as_written(automaton)));
}

Machine *convert_as_written(Context *context, const Machine *machine, bool exact) {
    Machine *converted = machine_convert(context, machine_as_written(machine), exact);
    return machine->with_epsilon ? AS_MACHINE(automaton_keeping_epsilon(context, (Automaton *)converted))
                                 : converted;
}
