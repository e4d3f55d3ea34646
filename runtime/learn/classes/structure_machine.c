#include "runtime/learn/classes/structure_machine.h"

#include "runtime/base/parallel.h"
#include "runtime/learn/learner.h"

bool row_add(Context *context, Row *row, uint32_t event, Number weight) {
    return number_is_zero(weight) || (vector_push(context, &row->events, event) &&
                                      vector_push(context, &row->weights, number_copy(weight)));
}

bool row_add_uniform(Context *context, Row *row, const Factor *factor, State state) {
    for (uint32_t event = 0; event <= view_stop(factor->view); event++)
        if (factor_allows(factor, state, event) && !row_add(context, row, event, number_integer(1)))
            return false;
    return true;
}

static void row_reset(Row *row) {
    numbers_reset(row->weights.items, row->weights.count);
    row->events.count = row->weights.count = 0;
}

typedef struct {
    Structure *structure;
    WeightKind weights;
    RowFiller fill;
    const void *data;
    Automaton **automata;
} OutputPlan;

// One factor on its way to being an automaton. Its states are numbered by their place in the queue at first.
typedef struct {
    const OutputPlan *plan;
    Factor *factor;
    Builder builder;
    IndexVector queue, places, key;
    Row row, spread;
} FactorWriter;

DEFINE_CLEANUP(FactorWriter, writer) {
    builder_clear(&writer->builder);
    row_reset(&writer->row);
    row_reset(&writer->spread);
    RELEASE_ALL(writer->queue.items, writer->places.items, writer->key.items, writer->row.events.items,
                writer->row.weights.items, writer->spread.events.items, writer->spread.weights.items);
}

static State place_of(Context *context, FactorWriter *writer, State state) {
    while (writer->places.count <= state)
        if (!vector_push(context, &writer->places, NO_INDEX))
            return NO_INDEX;
    if (writer->places.items[state] == NO_INDEX && vector_push(context, &writer->queue, state))
        writer->places.items[state] = (State)writer->queue.count - 1;
    return writer->places.items[state];
}

// Gives each symbol the weight of its value, so that the row is over symbols, and stopping after them.
static bool spread_row(Context *context, FactorWriter *writer) {
    const View *view = writer->factor->view;
    Symbol stop = names_count(writer->plan->structure->alphabet);
    row_reset(&writer->spread);
    for (Symbol symbol = 0; symbol <= stop; symbol++) {
        uint32_t event = view_event(view, symbol, stop);
        for (size_t i = 0; i < writer->row.events.count; i++)
            if (writer->row.events.items[i] == event &&
                !row_add(context, &writer->spread, symbol, writer->row.weights.items[i]))
                return false;
    }
    return true;
}

static bool add_row(Context *context, FactorWriter *writer, State place) {
    const OutputPlan *plan = writer->plan;
    Factor *factor = writer->factor;
    State state = writer->queue.items[place];
    row_reset(&writer->row);
    if (!(state < factor->visited ? plan->fill(context, factor, state, &writer->row, plan->data)
                                  : row_add_uniform(context, &writer->row, factor, state)) ||
        (factor->view->value_of && !spread_row(context, writer)))
        return false;
    const Row *row = factor->view->value_of ? &writer->spread : &writer->row;
    SCOPED_NUMBER Number sum = numbers_sum(row->weights.items, row->weights.count);
    if (plan->weights == WEIGHTS_FLOAT)
        number_replace(&sum, number_to_float(sum));
    SCOPED_NUMBER Number weight = number_integer(1);
    for (size_t i = 0; i < row->events.count; i++) {
        // Smoothing makes long runs of equal weights.
        if (plan->weights != WEIGHTS_NONE &&
            (i == 0 || !number_equal(row->weights.items[i], row->weights.items[i - 1])))
            number_replace(&weight, number_divide(row->weights.items[i], sum));
        Symbol symbol = row->events.items[i];
        if (symbol == names_count(plan->structure->alphabet)) {
            if (!builder_add_final(context, &writer->builder, place, weight))
                return false;
            continue;
        }
        uint32_t value = view_value(factor->view, symbol);
        uint32_t step = factor_find_step(factor, state, value);
        State target = step != NO_INDEX ? factor->steps.items[step].target
                                        : factor_follow(context, factor, state, value, &writer->key);
        target = target != NO_INDEX ? place_of(context, writer, target) : NO_INDEX;
        if (target == NO_INDEX || !builder_add_arc(context, &writer->builder, place, symbol, target, weight))
            return false;
    }
    return true;
}

static void renumber(ArcList *list, const State *numbers) {
    for (size_t i = 0; i < list->ends.count; i++) {
        ArcEnds *ends = &list->ends.items[i];
        *ends = (ArcEnds){numbers[ends->source], ends->symbol, numbers[ends->target]};
    }
}

static bool order_and_name_states(Context *context, FactorWriter *writer) {
    SCOPED_MEMORY State *sorted = factor_sorted_states(context, writer->factor);
    SCOPED_MEMORY State *numbers = ALLOCATE(context, writer->queue.count, State);
    if (sorted == NULL || numbers == NULL)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < writer->factor->states.count; i++) {
        if (sorted[i] < writer->places.count && writer->places.items[sorted[i]] != NO_INDEX) {
            numbers[writer->places.items[sorted[i]]] = count;
            sorted[count++] = sorted[i];
        }
    }
    renumber(&writer->builder.starts, numbers);
    renumber(&writer->builder.arcs, numbers);
    renumber(&writer->builder.finals, numbers);
    writer->builder.state_names = factor_state_names(context, writer->factor, sorted, count);
    return writer->builder.state_names != NULL;
}

static bool write_factor(Context *context, size_t index, void *data) {
    const OutputPlan *plan = data;
    SCOPED(FactorWriter) writer = {plan, &plan->structure->factors.items[index], {.weights = plan->weights}};
    if (place_of(context, &writer, 0) == NO_INDEX ||
        !builder_add_start(context, &writer.builder, 0, number_integer(1)))
        return false;
    for (State place = 0; place < writer.queue.count; place++) {
        if (!add_row(context, &writer, place))
            return false;
        if (place % 4096 == 4095)
            progress(context, "building the model: %zu states", writer.queue.count);
    }
    if (order_and_name_states(context, &writer))
        plan->automata[index] = builder_finish(context, &writer.builder, plan->structure->alphabet);
    return plan->automata[index] != NULL;
}

Machine *structure_machine(Context *context, Structure *structure, WeightKind weights, RowFiller fill,
                           const void *data) {
    size_t count = structure->factors.count;
    SCOPED(AutomatonList) list = {ALLOCATE(context, count, Automaton *)};
    if (list.items == NULL)
        return NULL;
    list.count = count;
    OutputPlan plan = {structure, weights, fill, data, list.items};
    if (!parallel_for(context, count, write_factor, &plan))
        return NULL;
    if (count == 1)
        return machine_retain(&list.items[0]->machine);
    return AS_MACHINE(factored_create(context, list.items, count));
}

bool structure_check_smoothed_size(Context *context, Structure *structure) {
    Factor *factors = structure->factors.items;
    double symbols = names_count(structure->alphabet);
    double arcs = 0;
    for (size_t i = 0; i < structure->factors.count; i++)
        arcs += factors[i].dfa ? 0 : factors[i].visited * symbols;
    if (!check_smoothed_arc_count(context, arcs,
                                  "use a smaller class, or ngram(n), which smooths without adding arcs"))
        return false;
    for (size_t i = 0; i < structure->factors.count; i++) {
        double states = 0;
        if (factors[i].rule->estimate_states &&
            !factors[i].rule->estimate_states(context, &factors[i], &states))
            return false;
        arcs += fmax(0, states - factors[i].visited) * symbols;
    }
    return check_smoothed_arc_count(
        context, arcs,
        "pt needs a state for each part of what a word contains; sp(k) with a penalty "
        "remembers the same in far fewer");
}

// A number of states that the factor is sure to reach, so that what is far too large is refused at once.
static double min_states(const Factor *factor) {
    double symbols = view_stop(factor->view);
    for (uint32_t value = 0; factor->tier && value < view_stop(factor->view); value++)
        symbols -= !factor->tier[value];
    if (factor->rule != &subsequence_rule || factor->memory == 0)
        return pow(symbols, factor->memory);
    // With pairs remembered, each order in which all the symbols may first come gives a state of its own.
    return fmax(pow(symbols, factor->memory), factor->memory > 1 ? tgamma(symbols + 1) : exp2(symbols));
}

Machine *class_acceptor(Context *context, const ModelClass *model_class, const Names *alphabet) {
    SCOPED(Structure) structure = {0};
    if (!structure_declare(context, model_class, alphabet, &structure))
        return NULL;
    class_check_tiers(context, model_class, alphabet);
    double states = 0;
    for (size_t i = 0; i < structure.factors.count; i++)
        states += min_states(&structure.factors.items[i]);
    if (states > (double)context->limits.max_states)
        fail_limit(context, "written out, the class would have more than %zu states",
                   context->limits.max_states);
    else if (check_arc_count(context, states * names_count(alphabet), "written out, the class"))
        return structure_machine(context, &structure, WEIGHTS_NONE, NULL, NULL);
    hint(context, "leave alphabet: out, and learn builds only the states that the sample visits");
    return NULL;
}
