#include "runtime/infer/prefixes.h"

// What finding a state in the table costs, in operations on floats.
enum { LOOK_UP_COST = 4 };

static void forget_branches(Prefixes *prefixes) {
    for (size_t i = 0; i < prefixes->branches.count; i++) {
        Branch *branch = &prefixes->branches.items[i];
        prefixes->places[branch->symbol] = NO_INDEX;
        number_release(&branch->mass);
        number_release(&branch->ceiling);
    }
    prefixes->branches.count = 0;
    number_replace(&prefixes->weight, number_whole(0, prefixes->stepper.exact));
}

void prefixes_clear(Prefixes *prefixes) {
    forget_branches(prefixes);
    stepper_clear(&prefixes->stepper);
    numbers_reset(prefixes->weights.items, prefixes->weights.count);
    release(prefixes->weights.items);
    release(prefixes->keys.items);
    release(prefixes->opened.items);
    release(prefixes->branches.items);
    release(prefixes->places);
    key_table_clear(&prefixes->targets);
    *prefixes = (Prefixes){0};
}

static const State *key_of(const Prefixes *prefixes, size_t entry) {
    return prefixes->keys.items + entry * prefixes->stepper.machine->key_width;
}

static void count_work(Prefixes *prefixes, size_t operations, Number operand) {
    double each = prefixes->stepper.exact ? 8 + (double)number_bits(operand) / 16 : 1;
    prefixes->work += (double)operations * each;
}

// Adds the stepper's moves, times the factor, to the row that starts at `begin`.
static bool add_moves(Prefixes *prefixes, size_t begin, Number factor) {
    const Stepper *stepper = &prefixes->stepper;
    Context *context = stepper->context;
    size_t width = stepper->machine->key_width;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        const State *key = stepper_move_key(stepper, move);
        uint32_t place = key_table_add(context, &prefixes->targets, key, width * sizeof *key);
        if (place == NO_INDEX)
            return false;
        if (begin + place == prefixes->weights.count &&
            !(index_vector_append(context, &prefixes->keys, key, width) &&
              vector_push(context, &prefixes->weights, number_whole(0, stepper->exact))))
            return false;
        number_add_product(&prefixes->weights.items[begin + place], factor, stepper->weights.items[move]);
    }
    count_work(prefixes, (stepper_move_count(stepper) + 1) * (LOOK_UP_COST + width), factor);
    return true;
}

static bool add_row(Prefixes *prefixes, Prefix *prefix) {
    Stepper *stepper = &prefixes->stepper;
    key_table_reset(&prefixes->targets);
    if (prefix->parent == NO_INDEX)
        return stepper_starts(stepper) && add_moves(prefixes, 0, number_whole(1, stepper->exact));
    Prefix parent = prefixes->opened.items[prefix->parent];
    prefix->length = parent.length + 1;
    if (prefix->symbol >= machine_symbol_count(stepper->machine))
        return true;
    for (size_t entry = parent.begin; entry < parent.end; entry++)
        if (!stepper_moves(stepper, key_of(prefixes, entry), prefix->symbol) ||
            !add_moves(prefixes, prefix->begin, prefixes->weights.items[entry]))
            return false;
    return true;
}

static Branch *branch_for(Prefixes *prefixes, Symbol symbol) {
    if (prefixes->places[symbol] == NO_INDEX) {
        Number zero = number_whole(0, prefixes->stepper.exact);
        if (!vector_push(prefixes->stepper.context, &prefixes->branches, (Branch){symbol, zero, zero, 0}))
            return NULL;
        prefixes->places[symbol] = (uint32_t)prefixes->branches.count - 1;
    }
    return &prefixes->branches.items[prefixes->places[symbol]];
}

static bool add_arcs(Prefixes *prefixes, State state, Number weight) {
    const Automaton *model = as_automaton(prefixes->stepper.machine);
    const Ceilings *ceilings = prefixes->ceilings;
    FOR_EACH_ARC(arc, model, state) {
        Branch *branch = branch_for(prefixes, model->symbols[arc]);
        if (branch == NULL)
            return false;
        State target = model->targets[arc];
        SCOPED_NUMBER Number part = number_copy(weight);
        number_scale(&part, weights_get_as(&model->weights, arc, prefixes->stepper.exact));
        number_increase(&branch->mass, part);
        if (model->has_negative_weights)
            number_replace(&part, number_abs(part));
        number_add_product(&branch->ceiling, part, ceilings->weights[target]);
        if (branch->shortest < ceilings->lengths[target])
            branch->shortest = ceilings->lengths[target];
    }
    count_work(prefixes, 2 * (size_t)(model->rows[state + 1] - model->rows[state]), weight);
    return true;
}

static bool add_chances(Prefixes *prefixes, const State *key, Number weight) {
    Stepper *stepper = &prefixes->stepper;
    if (!stepper_chances(stepper, key))
        return false;
    for (size_t i = 0; i < stepper->chances.count && stepper->chances.items[i].symbol != END_OF_WORD; i++) {
        Branch *branch = branch_for(prefixes, stepper->chances.items[i].symbol);
        if (branch == NULL)
            return false;
        number_add_product(&branch->mass, weight, stepper->chances.items[i].weight);
        number_replace(&branch->ceiling, number_copy(branch->mass));
    }
    const Automaton *model = as_automaton(stepper->machine);
    size_t events = (size_t)machine_symbol_count(stepper->machine) * (1 + stepper->machine->key_width);
    count_work(prefixes, model ? model->rows[*key + 1] - model->rows[*key] : events, weight);
    return true;
}

static bool add_stop(Prefixes *prefixes, const State *key, Number weight) {
    Stepper *stepper = &prefixes->stepper;
    if (stepper->machine->is_endless) {
        number_increase(&prefixes->weight, weight);
        return true;
    }
    if (!stepper_moves(stepper, key, END_OF_WORD))
        return false;
    if (stepper_move_count(stepper) > 0)
        number_add_product(&prefixes->weight, weight, stepper->weights.items[0]);
    if (stepper->machine->key_width > 1)
        count_work(prefixes, (size_t)machine_symbol_count(stepper->machine) * stepper->machine->key_width,
                   weight);
    return true;
}

static bool look_ahead(Prefixes *prefixes, Prefix prefix) {
    bool may_stop = prefixes->length == ANY_LENGTH || prefix.length == prefixes->length;
    for (size_t entry = prefix.begin; entry < prefix.end; entry++) {
        const State *key = key_of(prefixes, entry);
        Number weight = prefixes->weights.items[entry];
        if (may_stop && !add_stop(prefixes, key, weight))
            return false;
        if (prefix.length < prefixes->length &&
            !(prefixes->ceilings ? add_arcs(prefixes, *key, weight) : add_chances(prefixes, key, weight)))
            return false;
    }
    return keep_going(prefixes->stepper.context);
}

bool prefixes_open(Prefixes *prefixes, uint32_t parent, Symbol symbol) {
    Context *context = prefixes->stepper.context;
    if (prefixes->places == NULL)
        prefixes->places = indices_filled(context, machine_symbol_count(prefixes->stepper.machine), NO_INDEX);
    forget_branches(prefixes);
    Prefix prefix = {parent, symbol, .begin = prefixes->weights.count};
    if (prefixes->places == NULL || !add_row(prefixes, &prefix))
        return false;
    prefix.end = prefixes->weights.count;
    return vector_push(context, &prefixes->opened, prefix) && look_ahead(prefixes, prefix);
}

const Branch *prefixes_branch(const Prefixes *prefixes, Symbol symbol) {
    if (symbol >= machine_symbol_count(prefixes->stepper.machine) || prefixes->places[symbol] == NO_INDEX)
        return NULL;
    return &prefixes->branches.items[prefixes->places[symbol]];
}

bool prefixes_spell(const Prefixes *prefixes, uint32_t prefix, IndexVector *symbols) {
    const Prefix *opened = prefixes->opened.items;
    symbols->count = 0;
    if (!vector_reserve(prefixes->stepper.context, symbols, opened[prefix].length + 1))
        return false;
    symbols->count = opened[prefix].length;
    for (; opened[prefix].length > 0; prefix = opened[prefix].parent)
        symbols->items[opened[prefix].length - 1] = opened[prefix].symbol;
    return true;
}
