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
    number_replace(&prefixes->weight, number_whole(0, prefixes->trellis.stepper.exact));
}

void prefixes_clear(Prefixes *prefixes) {
    forget_branches(prefixes);
    trellis_clear(&prefixes->trellis);
    release(prefixes->opened.items);
    release(prefixes->branches.items);
    release(prefixes->places);
    *prefixes = (Prefixes){0};
}

// An HMM is read as its PFA, whose states are those that emit next.
Prefixes prefixes_of(Context *context, const Machine *model, bool exact, size_t length) {
    Lattice lattice = as_automaton(model) ? lattice_of(model) : (Lattice){0};
    return (Prefixes){{{context, model, exact}, lattice, SEMIRING_SUM, KEEP_WEIGHTS}, length};
}

static void count_work(Prefixes *prefixes, size_t operations, Number operand) {
    double each = prefixes->trellis.stepper.exact ? 8 + (double)number_bits(operand) / 16 : 1;
    prefixes->work += (double)operations * each;
}

static bool add_row(Prefixes *prefixes, Prefix prefix) {
    Trellis *trellis = &prefixes->trellis;
    bool is_first = prefix.parent == NO_INDEX;
    if (!is_first && !trellis_resume(trellis, prefix.parent))
        return false;
    size_t sources = is_first ? 1
                              : trellis->row.cells.count *
                                    (prefix.symbol < machine_symbol_count(trellis->stepper.machine));
    if (!(is_first ? trellis_start(trellis) : trellis_step(trellis, prefix.symbol)))
        return false;
    count_work(prefixes,
               (trellis->arc_count + sources) * (LOOK_UP_COST + trellis->stepper.machine->key_width),
               trellis->row.cells.count > 0 ? trellis->row.weights.items[0] : number_integer(0));
    return true;
}

static Branch *branch_for(Prefixes *prefixes, Symbol symbol) {
    if (prefixes->places[symbol] == NO_INDEX) {
        Number zero = number_whole(0, prefixes->trellis.stepper.exact);
        if (!vector_push(prefixes->trellis.stepper.context, &prefixes->branches,
                         (Branch){symbol, zero, zero, 0}))
            return NULL;
        prefixes->places[symbol] = (uint32_t)prefixes->branches.count - 1;
    }
    return &prefixes->branches.items[prefixes->places[symbol]];
}

static bool add_arcs(Prefixes *prefixes, State state, Number weight) {
    const Automaton *model = as_automaton(prefixes->trellis.stepper.machine);
    const Ceilings *ceilings = prefixes->ceilings;
    FOR_EACH_ARC(arc, model, state) {
        Branch *branch = branch_for(prefixes, model->symbols[arc]);
        if (branch == NULL)
            return false;
        State target = model->targets[arc];
        SCOPED_NUMBER Number part = number_copy(weight);
        number_scale(&part, weights_get_as(&model->weights, arc, prefixes->trellis.stepper.exact));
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
    Stepper *stepper = &prefixes->trellis.stepper;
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
    Stepper *stepper = &prefixes->trellis.stepper;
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
    for (size_t place = 0; place < prefixes->trellis.row.cells.count; place++) {
        const State *key = trellis_key(&prefixes->trellis, place);
        SCOPED_NUMBER Number weight = trellis_weight(&prefixes->trellis, place);
        if (may_stop && !add_stop(prefixes, key, weight))
            return false;
        if (prefix.length < prefixes->length &&
            !(prefixes->ceilings ? add_arcs(prefixes, *key, weight) : add_chances(prefixes, key, weight)))
            return false;
    }
    return keep_going(prefixes->trellis.stepper.context);
}

bool prefixes_open(Prefixes *prefixes, uint32_t parent, Symbol symbol) {
    Context *context = prefixes->trellis.stepper.context;
    if (prefixes->places == NULL)
        prefixes->places =
            indices_filled(context, machine_symbol_count(prefixes->trellis.stepper.machine), NO_INDEX);
    forget_branches(prefixes);
    Prefix prefix = {parent, symbol, parent == NO_INDEX ? 0 : prefixes->opened.items[parent].length + 1};
    return prefixes->places && add_row(prefixes, prefix) && vector_push(context, &prefixes->opened, prefix) &&
           look_ahead(prefixes, prefix);
}

const Branch *prefixes_branch(const Prefixes *prefixes, Symbol symbol) {
    if (symbol >= machine_symbol_count(prefixes->trellis.stepper.machine) ||
        prefixes->places[symbol] == NO_INDEX)
        return NULL;
    return &prefixes->branches.items[prefixes->places[symbol]];
}

bool prefixes_spell(const Prefixes *prefixes, uint32_t prefix, IndexVector *symbols) {
    const Prefix *opened = prefixes->opened.items;
    symbols->count = 0;
    if (!vector_reserve(prefixes->trellis.stepper.context, symbols, opened[prefix].length + 1))
        return false;
    symbols->count = opened[prefix].length;
    for (; opened[prefix].length > 0; prefix = opened[prefix].parent)
        symbols->items[opened[prefix].length - 1] = opened[prefix].symbol;
    return true;
}
