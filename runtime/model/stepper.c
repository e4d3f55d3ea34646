#include "runtime/model/stepper.h"

#include <string.h>

static void forget_moves(Stepper *stepper) {
    numbers_reset(stepper->weights.items, stepper->weights.count);
    stepper->weights.count = stepper->keys.count = 0;
}

static void forget_predictions(Stepper *stepper) {
    for (size_t i = 0; i < stepper->predictions.count; i++)
        number_release(&stepper->predictions.items[i].weight);
    stepper->predictions.count = 0;
}

void stepper_clear(Stepper *stepper) {
    forget_moves(stepper);
    forget_predictions(stepper);
    RELEASE_ALL(stepper->predictions.items, stepper->weights.items, stepper->keys.items,
                stepper->scratch_key.items, stepper->workspace);
    numbers_free(stepper->scratch);
    *stepper = (Stepper){0};
}

bool stepper_starts(Stepper *stepper) {
    forget_moves(stepper);
    return stepper->machine->operations->list_starts(stepper) && keep_going(stepper->context);
}

bool stepper_predict(Stepper *stepper, const State *key) {
    forget_predictions(stepper);
    return stepper->machine->operations->list_predictions(stepper, key) && keep_going(stepper->context);
}

bool stepper_moves(Stepper *stepper, const State *key, Symbol symbol) {
    forget_moves(stepper);
    return stepper->machine->operations->list_moves(stepper, key, symbol) && keep_going(stepper->context);
}

static Number kept(const Stepper *stepper, Number weight) {
    return stepper->exact ? number_copy(weight) : number_to_float(weight);
}

bool stepper_add_move(Stepper *stepper, const State *key, Number weight) {
    return number_is_zero(weight) ||
           (index_vector_append(stepper->context, &stepper->keys, key, stepper->machine->key_width) &&
            vector_push(stepper->context, &stepper->weights, kept(stepper, weight)));
}

bool stepper_add_prediction(Stepper *stepper, Symbol symbol, Number weight) {
    return number_is_zero(weight) ||
           vector_push(stepper->context, &stepper->predictions, (Prediction){symbol, kept(stepper, weight)});
}

bool stepper_add_starts_of(Stepper *stepper, const Automaton *automaton) {
    for (uint32_t start = 0; start < automaton->start_count; start++)
        if (!stepper_add_move(stepper, &automaton->starts[start], start_weight(automaton, start)))
            return false;
    return true;
}

// A symbol whose arcs cancel is still listed, since the words through them need not.
bool stepper_add_predictions_of(Stepper *stepper, const Automaton *automaton, State state) {
    for (uint32_t arc = automaton->rows[state]; arc < automaton->rows[state + 1];) {
        Symbol symbol = automaton->symbols[arc];
        SCOPED_NUMBER Number total = number_whole(0, stepper->exact);
        for (; arc < automaton->rows[state + 1] && automaton->symbols[arc] == symbol; arc++)
            number_increase(&total, weights_get_as(&automaton->weights, arc, stepper->exact));
        if (symbol != EPSILON &&
            !vector_push(stepper->context, &stepper->predictions, (Prediction){symbol, number_take(&total)}))
            return false;
    }
    return stepper_add_prediction(stepper, END_OF_WORD, final_weight(automaton, state));
}

bool stepper_add_moves_of(Stepper *stepper, const Automaton *automaton, State state, Symbol symbol,
                          Number factor) {
    if (symbol == END_OF_WORD)
        return stepper_add_move(stepper, &state, final_weight(automaton, state));
    ArcRange range = automaton_arcs_for(automaton, state, symbol);
    for (uint32_t arc = range.begin; arc < range.end; arc++) {
        Number own = weights_get_as(&automaton->weights, arc, stepper->exact);
        SCOPED_NUMBER Number weight = number_is_one(factor) ? number_copy(own) : number_multiply(own, factor);
        if (!stepper_add_move(stepper, &automaton->targets[arc], weight))
            return false;
    }
    return true;
}

bool stepper_remembers(const Stepper *stepper, const State *key) {
    const IndexVector *known = &stepper->scratch_key;
    return known->count > 0 && memcmp(known->items, key, known->count * sizeof *key) == 0;
}

bool stepper_remember(Stepper *stepper, const State *key, size_t size) {
    if (stepper->scratch == NULL)
        stepper->scratch = numbers_create(stepper->context, size);
    stepper->scratch_key.count = 0;
    return stepper->scratch &&
           index_vector_append(stepper->context, &stepper->scratch_key, key, stepper->machine->key_width);
}

bool stepper_add_scratch(Stepper *stepper) {
    Symbol symbol_count = machine_symbol_count(stepper->machine);
    for (Symbol symbol = 0; symbol < symbol_count; symbol++)
        if (!stepper_add_prediction(stepper, symbol, stepper->scratch[symbol]))
            return false;
    return stepper_add_prediction(stepper, END_OF_WORD, stepper->scratch[symbol_count]);
}
