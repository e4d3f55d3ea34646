#include "runtime/learn/classes/event_tables.h"

#include <string.h>

#include "runtime/learn/classes/structure.h"
#include "runtime/learn/learner.h"
#include "runtime/model/stepper.h"

void event_tables_clear(EventTables *tables) {
    for (size_t i = 0; i < tables->count; i++) {
        names_release(tables->items[i].rows);
        names_release(tables->items[i].columns);
        numbers_free(tables->items[i].cells);
    }
    release(tables->items);
    *tables = (EventTables){0};
}

static Names *with_stop(Context *context, const Names *symbols) {
    SCOPED(Names) *events = names_copy(context, symbols);
    return events && names_add_unique(context, events, END_OF_WORD_NAME) != NO_INDEX ? TAKE(events) : NULL;
}

// A table of zeros. NULL for the rows or the columns, from a call that failed, is a failure too.
static EventTable *add_table(Context *context, EventTables *tables, const Names *rows, const Names *columns) {
    if (rows == NULL || columns == NULL ||
        !vector_push(context, tables, (EventTable){names_retain(rows), names_retain(columns)}))
        return NULL;
    EventTable *table = &tables->items[tables->count - 1];
    table->cells = numbers_create(context, size_product(names_count(rows), names_count(columns)));
    return table->cells ? table : NULL;
}

static Number *table_row(const EventTable *table, size_t row) {
    return table->cells + row * names_count(table->columns);
}

static bool normalize_rows(Context *context, const EventTable *table) {
    size_t width = names_count(table->columns);
    for (size_t row = 0; row < names_count(table->rows) && keep_going(context); row++) {
        Number *cells = table_row(table, row);
        SCOPED_NUMBER Number sum = numbers_sum(cells, width);
        for (size_t i = 0; i < width; i++)
            number_replace(&cells[i], number_divide(cells[i], sum));
    }
    return !context_failed(context) && keep_going(context);
}

static bool add_frequencies(Context *context, Factor *factor, bool as_counts, EventTables *tables) {
    for (State state = 0; factor->dfa && state < factor->dfa->state_count; state++)
        if (key_table_add(context, &factor->states, (uint32_t[KEY_HEAD]){state}, KEY_HEAD * sizeof state) ==
            NO_INDEX)
            return false;
    SCOPED_MEMORY State *states = factor_sorted_states(context, factor);
    SCOPED(Names) *names = states ? factor_state_names(context, factor, states, factor->states.count) : NULL;
    SCOPED(Names) *events = with_stop(context, factor->view->values);
    EventTable *table = add_table(context, tables, names, events);
    for (size_t row = 0; table && row < factor->states.count && keep_going(context); row++) {
        for (uint32_t event = 0; event < names_count(events); event++) {
            uint32_t step = factor_find_step(factor, states[row], event);
            if (step != NO_INDEX)
                table_row(table, row)[event] = number_copy(factor->steps.items[step].count);
            else if (!as_counts && states[row] >= factor->visited)
                table_row(table, row)[event] = number_integer(factor_allows(factor, states[row], event));
        }
    }
    return table && !context_failed(context) && keep_going(context) &&
           (as_counts || normalize_rows(context, table));
}

bool find_frequencies(Context *context, const Sample *sample, const ModelClass *model_class, bool as_counts,
                      EventTables *tables) {
    SCOPED(Structure) structure = {0};
    if (!structure_trace(context, model_class, sample, ALL_FACTORS, &structure))
        return false;
    for (size_t i = 0; i < structure.factors.count; i++)
        if (!add_frequencies(context, &structure.factors.items[i], as_counts, tables))
            return false;
    return true;
}

// The distinct tuples of states that a sample visits in a product, each with the weight of its positions.
typedef struct {
    const Factored *product;
    KeyTable tuples;
    VECTOR(Number) weights;
} Visits;

DEFINE_CLEANUP(Visits, visits) {
    key_table_clear(&visits->tuples);
    numbers_reset(visits->weights.items, visits->weights.count);
    release(visits->weights.items);
}

static State *start_tuple(Context *context, const Factored *product) {
    State *tuple = ALLOCATE(context, product->factor_count, State);
    for (uint32_t i = 0; tuple && i < product->factor_count; i++)
        tuple[i] = product->factors[i]->starts[0];
    return tuple;
}

// Moves every factor that has an arc for the symbol, and tells whether all have one, or can stop.
static bool move_tuple(const Factored *product, State *tuple, Symbol symbol) {
    bool is_possible = true;
    for (uint32_t i = 0; i < product->factor_count; i++) {
        const Automaton *factor = product->factors[i];
        uint32_t arc = automaton_find_arc(factor, tuple[i], symbol);
        is_possible &= symbol == END_OF_WORD ? factor->is_final[tuple[i]] : arc != NO_INDEX;
        tuple[i] = arc == NO_INDEX ? tuple[i] : factor->targets[arc];
    }
    return is_possible;
}

static bool visit_word(Context *context, Visits *visits, const Sample *words, size_t row) {
    Word word = sample_word(words, row);
    SCOPED_MEMORY State *tuple = start_tuple(context, visits->product);
    for (size_t i = 0; tuple && i <= word.length; i++) {
        uint32_t number =
            key_table_add_word(context, &visits->tuples, (Word){tuple, visits->product->factor_count});
        if (number == NO_INDEX || !keep_going(context) ||
            (number == visits->weights.count && !vector_push(context, &visits->weights, number_integer(0))))
            return false;
        number_increase(&visits->weights.items[number], sample_weight(words, row));
        if (!move_tuple(visits->product, tuple, i < word.length ? word.symbols[i] : END_OF_WORD)) {
            fail(context, "the model gives the word %s no probability, so it has no states to average over",
                 word_brief(words->alphabet, word).text);
            return hint(context, "leave the word out, or learn the model with a penalty");
        }
    }
    return tuple != NULL;
}

static bool add_probabilities(Context *context, const Visits *visits, const EventTables *tables) {
    const Machine *model = &visits->product->machine;
    SCOPED(Stepper) stepper = {context, model, model->is_exact};
    for (uint32_t number = 0; number < visits->tuples.count; number++) {
        const State *tuple = key_table_key(&visits->tuples, number);
        if (!stepper_predict(&stepper, tuple) || !keep_going(context))
            return false;
        for (size_t i = 0; i < stepper.predictions.count; i++) {
            Prediction next = stepper.predictions.items[i];
            SCOPED_NUMBER Number share = number_multiply(next.weight, visits->weights.items[number]);
            size_t column = next.symbol == END_OF_WORD ? machine_symbol_count(model) : next.symbol;
            for (size_t factor = 0; factor < tables->count; factor++)
                number_increase(table_row(&tables->items[factor], tuple[factor]) + column, share);
        }
        if (number % 256 == 255)
            progress(context, "averaging: context %u of %u", number + 1, visits->tuples.count);
    }
    return true;
}

// A state that the sample never visits is uniform.
static bool finish_means(Context *context, const Automaton *factor, const EventTable *table) {
    for (State state = 0; state < factor->state_count; state++) {
        Number *row = table_row(table, state);
        SCOPED_NUMBER Number total = numbers_sum(row, names_count(table->columns));
        if (!number_is_zero(total))
            continue;
        FOR_EACH_ARC(arc, factor, state)
            row[factor->symbols[arc]] = number_integer(1);
        row[machine_symbol_count(&factor->machine)] = number_integer(factor->is_final[state]);
    }
    return normalize_rows(context, table);
}

static Factored *as_product(Context *context, const Machine *model) {
    if (!model->is_deterministic || !model->is_stochastic) {
        fail(context, "the model must be a dpfa or a product of them, so that a word has one path");
        return NULL;
    }
    SCOPED(AutomatonList) factors = {0};
    if (!automaton_list_add_factors(context, &factors, model))
        return NULL;
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i]->start_count == 0) {
            fail(context, "a factor of the model has no start state, so no word has a probability");
            return NULL;
        }
    }
    return factored_create(context, factors.items, factors.count);
}

bool find_mean_coemission(Context *context, const Sample *sample, const Machine *model, EventTables *tables) {
    SCOPED(Factored) *product = as_product(context, model);
    SCOPED(Sample) *words = product ? training_words(context, sample) : NULL;
    SCOPED(Names) *events = words ? with_stop(context, model->alphabet) : NULL;
    SCOPED(Visits) visits = {product};
    if (events == NULL)
        return false;
    for (size_t row = 0; row < words->count; row++)
        if (!visit_word(context, &visits, words, row))
            return false;
    for (uint32_t i = 0; i < product->factor_count; i++) {
        const Automaton *factor = product->factors[i];
        SCOPED(Names) *names = factor->state_names ? names_retain(factor->state_names)
                                                   : names_numbered(context, factor->state_count);
        if (!add_table(context, tables, names, events))
            return false;
    }
    bool done = add_probabilities(context, &visits, tables);
    for (uint32_t i = 0; done && i < product->factor_count; i++)
        done = finish_means(context, product->factors[i], &tables->items[i]);
    return done;
}
