#include "runtime/infer/tables.h"

#include "runtime/infer/backward.h"
#include "runtime/model/observer.h"

bool suits_exact_trellis(const Machine *model, Word word) {
    enum { MAX_LENGTH = 2000, MAX_BITS = 30000, ALWAYS_EXACT_BELOW = 100 };
    if (!model->is_exact || word.length < ALWAYS_EXACT_BELOW)
        return model->is_exact;
    Lattice lattice = lattice_of(model);
    if (lattice.graph == NULL || word.length > MAX_LENGTH)
        return false;
    size_t bits = longest_bits(lattice.arc_weights.numbers, lattice.graph->arc_count);
    if (lattice.emissions)
        bits += longest_bits(lattice.emission_weights.numbers, lattice.emissions->arc_count);
    return bits * word.length <= MAX_BITS;
}

static Number *zero_table(Context *context, const Lattice *lattice, Word word, bool exact) {
    size_t count = (word.length + 1) * lattice->graph->state_count;
    Number *table = numbers_create(context, count);
    for (size_t i = 0; table && !exact && i < count; i++)
        table[i] = number_float(0);
    return table;
}

static void write_row(Number *row, const TrellisCell *cells, const Number *weights, size_t count,
                      Number divisor) {
    for (size_t place = 0; place < count; place++)
        row[cells[place].state] = over_divisor(weights[place], divisor);
}

Number *trellis_table(const Trellis *trellis, Word word) {
    Number *table = zero_table(trellis->stepper.context, &trellis->lattice, word, trellis->stepper.exact);
    for (size_t position = 0; table && position < trellis->kept_rows.count; position++) {
        KeptRow row = trellis->kept_rows.items[position];
        if (row.count > 0)
            write_row(table + position * trellis->lattice.graph->state_count,
                      trellis->kept.cells.items + row.begin, trellis->kept.weights.items + row.begin,
                      row.count, row.divisor);
    }
    return table;
}

Number *forward_table(Context *context, const Machine *model, Word word, bool exact) {
    SCOPED(Trellis) trellis = {{context, model, exact}, lattice_of(model), SEMIRING_SUM, KEEP_WEIGHTS};
    SCOPED_NUMBERS Number *table = trellis_read(&trellis, word) ? trellis_table(&trellis, word) : NULL;
    return table && OBSERVE(context, forward, (TrellisEvent){model, word, table}) ? TAKE(table) : NULL;
}

Number *backward_table(Context *context, const Machine *model, Word word, bool exact) {
    Lattice lattice = lattice_of(model);
    size_t states = lattice.graph->state_count;
    SCOPED(Backward) backward = {context, &lattice, exact};
    SCOPED_MEMORY TrellisCell *cells = ALLOCATE(context, states, TrellisCell);
    SCOPED_NUMBERS Number *table = cells ? zero_table(context, &lattice, word, exact) : NULL;
    for (State state = 0; table && state < states; state++)
        cells[state].state = state;
    for (size_t position = word.length + 1; table && position-- > 0;) {
        if (!backward_step(&backward, word, position, cells, states, NULL))
            return NULL;
        write_row(table + position * states, cells, backward.weights, states, backward.divisor);
    }
    return table && OBSERVE(context, backward, (TrellisEvent){model, word, table}) ? TAKE(table) : NULL;
}

// The word's probability in the scale of a row that holds forward times backward weights. A path has just one
// cell there that is not silent, and in the first row just one start.
static Number weigh_row(const Trellis *trellis, const Backward *backward, size_t position) {
    const Lattice *lattice = &trellis->lattice;
    KeptRow row = trellis->kept_rows.items[position];
    Number total = number_whole(0, backward->exact);
    bool by_starts = position == 0 && lattice->silence;
    for (size_t place = 0; place < row.count; place++) {
        if (by_starts && place < lattice->graph->start_count)
            number_add_product(&total, weights_get_as(&lattice->start_weights, place, backward->exact),
                               backward->weights[place]);
        if (!by_starts && !lattice_is_silent(lattice, trellis->kept.cells.items[row.begin + place].state))
            number_increase(&total, trellis->kept.weights.items[row.begin + place]);
    }
    if (by_starts)
        number_scale(&total, row.divisor);
    return total;
}

Number *posterior_table(Context *context, const Machine *model, Word word, bool exact) {
    SCOPED(Trellis) trellis = {{context, model, exact}, lattice_of(model), SEMIRING_SUM, KEEP_WEIGHTS};
    SCOPED(Backward) backward = {context, &trellis.lattice, exact};
    SCOPED_NUMBERS Number *table =
        trellis_read(&trellis, word) ? zero_table(context, &trellis.lattice, word, exact) : NULL;
    bool is_possible = trellis.row.cells.count > 0;
    for (size_t position = word.length + 1; table && is_possible && position-- > 0;) {
        KeptRow row = trellis.kept_rows.items[position];
        const TrellisCell *cells = trellis.kept.cells.items + row.begin;
        Number *products = trellis.kept.weights.items + row.begin;
        if (!backward_step(&backward, word, position, cells, row.count, NULL))
            return NULL;
        for (size_t place = 0; place < row.count; place++)
            number_scale(&products[place], backward.weights[place]);
        SCOPED_NUMBER Number total = weigh_row(&trellis, &backward, position);
        is_possible = !number_is_zero(total);
        write_row(table + position * trellis.lattice.graph->state_count, cells, products, row.count, total);
    }
    if (table && !is_possible)
        fail(context, "the word has probability 0, so it has no posterior");
    return keep_going(context) && !context_failed(context) ? TAKE(table) : NULL;
}

static bool *mark_cells(const Trellis *trellis, size_t length, bool is_mirrored) {
    size_t states = trellis->lattice.graph->state_count;
    bool *flags = allocate(trellis->stepper.context, length + 1, states);
    for (size_t position = 0; flags && position < trellis->kept_rows.count; position++) {
        KeptRow row = trellis->kept_rows.items[position];
        for (size_t cell = row.begin; cell < row.begin + row.count; cell++)
            flags[(is_mirrored ? length - position : position) * states +
                  trellis->kept.cells.items[cell].state] = true;
    }
    return flags;
}

bool *trellis_reach(const Trellis *trellis, Word word) {
    Context *context = trellis->stepper.context;
    SCOPED_MEMORY bool *flags = mark_cells(trellis, word.length, false);
    return flags && OBSERVE(context, reached, trellis->lattice.graph, word, flags) ? TAKE(flags) : NULL;
}

bool *forward_reach(Context *context, const Automaton *automaton, Word word) {
    SCOPED(Trellis)
    trellis = {{context, &automaton->machine}, lattice_of(&automaton->machine), SEMIRING_OR, KEEP_PATHS};
    return trellis_read(&trellis, word) ? trellis_reach(&trellis, word) : NULL;
}

// An acceptor with the same states and the arcs turned round, which starts where the automaton stops.
static Automaton *turn_round(Context *context, const Automaton *automaton) {
    SCOPED(Builder) builder = {.weights = WEIGHTS_NONE, .state_count = automaton->state_count};
    bool going = true;
    for (State state = 0; going && state < automaton->state_count; state++) {
        going = !automaton->is_final[state] || builder_add_start(context, &builder, state, number_integer(1));
        FOR_EACH_ARC(arc, automaton, state)
            going = going && builder_add_arc(context, &builder, automaton->targets[arc],
                                             automaton->symbols[arc], state, number_integer(1));
    }
    return going ? builder_finish(context, &builder, automaton->machine.alphabet) : NULL;
}

bool *backward_reach(Context *context, const Automaton *automaton, Word word) {
    SCOPED(Automaton) *turned = turn_round(context, automaton);
    if (turned == NULL)
        return NULL;
    SCOPED(Trellis)
    trellis = {{context, &turned->machine}, lattice_of(&turned->machine), SEMIRING_OR, KEEP_PATHS};
    bool going = trellis_start(&trellis);
    for (size_t position = word.length; going && position-- > 0;)
        going = trellis_step(&trellis, word.symbols[position]);
    return going ? mark_cells(&trellis, word.length, true) : NULL;
}
