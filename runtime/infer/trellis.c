#include "runtime/infer/trellis.h"

#include "runtime/base/rational.h"
#include "runtime/model/observer.h"

int64_t rescale_row(Number *row, size_t count) {
    enum { WIDEST_EXPONENT = 256 };
    Number largest = number_float(0);
    for (size_t i = 0; i < count; i++)
        if (!number_is_exact(row[i]) && number_compare(number_abs(row[i]), largest) > 0)
            largest = number_abs(row[i]);
    int64_t exponent = 0;
    float_split(largest, &exponent);
    if (exponent > -WIDEST_EXPONENT && exponent < WIDEST_EXPONENT)
        return 0;
    for (size_t i = 0; i < count; i++)
        number_scale(&row[i], number_wide(1, -exponent));
    return exponent;
}

static size_t most_bits(const Number *numbers, size_t count) {
    size_t most = 0;
    for (size_t i = 0; numbers && i < count; i++)
        if (number_bits(numbers[i]) > most)
            most = number_bits(numbers[i]);
    return most;
}

bool suits_exact_trellis(const Machine *model, Word word) {
    enum { LONGEST_WORD = 2000, MOST_BITS = 30000 };
    Lattice lattice = lattice_of(model);
    size_t bits = most_bits(lattice.graph->weights.numbers, lattice.graph->arc_count);
    if (lattice.emissions)
        bits += most_bits(lattice.emissions->weights.numbers, lattice.emissions->arc_count);
    return model->is_exact && word.length <= LONGEST_WORD &&
           (bits * word.length <= MOST_BITS || word.length < 100);
}

// Each row is its cells times 2^exponent.
typedef struct {
    Context *context;
    Lattice lattice;
    Word word;
    bool exact;
    size_t states;
    Number *cells;
    int64_t *exponents;
} Trellis;

static void clear_trellis(Trellis *trellis) {
    numbers_free(trellis->cells);
    release(trellis->exponents);
}

DEFINE_SCOPED_VALUE(Trellis, clear_trellis)

static Number *row_of(const Trellis *trellis, size_t position) {
    return trellis->cells + position * trellis->states;
}

static bool start_trellis(Context *context, const Machine *model, Word word, bool exact, Trellis *trellis) {
    Lattice lattice = lattice_of(model);
    size_t cell_count = (word.length + 1) * lattice.graph->state_count;
    *trellis = (Trellis){context,
                         lattice,
                         word,
                         exact,
                         lattice.graph->state_count,
                         numbers_create(context, cell_count),
                         ALLOCATE(context, word.length + 1, int64_t)};
    for (size_t i = 0; trellis->cells && !exact && i < cell_count; i++)
        trellis->cells[i] = number_float(0);
    return trellis->cells && trellis->exponents;
}

// Finishes the row at `position`, which is the `done`-th and was made from the one at `previous`.
static bool finish_row(Trellis *trellis, size_t position, size_t previous, size_t done) {
    Number *row = row_of(trellis, position);
    trellis->exponents[position] = trellis->exponents[previous] + rescale_row(row, trellis->states);
    const Automaton *graph = trellis->lattice.graph;
    double arcs = (double)graph->arc_count / fmax(machine_symbol_count(&graph->machine), 1);
    return keep_going(trellis->context) &&
           (!trellis->exact || check_exact_growth(trellis->context, most_bits(row, trellis->states), done,
                                                  trellis->word.length, GCD_COST * arcs));
}

static void step_forward(const Trellis *trellis, size_t position) {
    const Number *row = row_of(trellis, position);
    Number *next = row_of(trellis, position + 1);
    Symbol symbol = trellis->word.symbols[position];
    for (State state = 0; state < trellis->states; state++) {
        if (number_is_zero(row[state]))
            continue;
        TrellisArcs arcs = trellis_arcs(&trellis->lattice, &state, position, symbol);
        for (uint32_t arc = arcs.range.begin; arc < arcs.range.end; arc++)
            number_add_product(&next[arcs.targets[arc]], row[state],
                               weights_get_as(arcs.weights, arc, trellis->exact));
    }
    for (State state = 0; trellis->lattice.emissions && state < trellis->states; state++)
        number_scale(&next[state], trellis_arrival(&trellis->lattice, state, symbol, trellis->exact));
}

static bool fill_forward(Trellis *trellis) {
    const Automaton *graph = trellis->lattice.graph;
    for (uint32_t start = 0; start < graph->start_count; start++)
        number_increase(&trellis->cells[graph->starts[start]], start_weight(graph, start));
    for (size_t position = 0; position < trellis->word.length; position++) {
        step_forward(trellis, position);
        if (!finish_row(trellis, position + 1, position, position + 1))
            return false;
    }
    return true;
}

// `arriving` has room for a row.
static void step_backward(const Trellis *trellis, size_t position, Number *arriving) {
    Number *row = row_of(trellis, position);
    const Number *later = row_of(trellis, position + 1);
    Symbol symbol = trellis->word.symbols[position];
    for (State state = 0; state < trellis->states; state++)
        number_replace(
            &arriving[state],
            number_multiply(later[state], trellis_arrival(&trellis->lattice, state, symbol, trellis->exact)));
    for (State state = 0; state < trellis->states; state++) {
        TrellisArcs arcs = trellis_arcs(&trellis->lattice, &state, position, symbol);
        for (uint32_t arc = arcs.range.begin; arc < arcs.range.end; arc++)
            number_add_product(&row[state], arriving[arcs.targets[arc]],
                               weights_get_as(arcs.weights, arc, trellis->exact));
    }
}

static bool fill_backward(Trellis *trellis) {
    SCOPED_NUMBERS Number *arriving = numbers_create(trellis->context, trellis->states);
    size_t length = trellis->word.length;
    for (State state = 0; state < trellis->states; state++)
        number_increase(&row_of(trellis, length)[state], lattice_final_weight(&trellis->lattice, state));
    for (size_t position = length; arriving && position-- > 0;) {
        step_backward(trellis, position, arriving);
        if (!finish_row(trellis, position, position + 1, length - position))
            return false;
    }
    return arriving != NULL;
}

static Number *true_cells(Trellis *trellis) {
    for (size_t position = 0; position <= trellis->word.length; position++)
        for (State state = 0; trellis->exponents[position] != 0 && state < trellis->states; state++)
            number_scale(&row_of(trellis, position)[state], number_wide(1, trellis->exponents[position]));
    return TAKE(trellis->cells);
}

Number *forward_table(Context *context, const Machine *model, Word word, bool exact) {
    SCOPED(Trellis) trellis = {0};
    SCOPED_NUMBERS Number *cells =
        start_trellis(context, model, word, exact, &trellis) && fill_forward(&trellis) ? true_cells(&trellis)
                                                                                       : NULL;
    return cells && OBSERVE(context, forward, (TrellisEvent){model, word, cells}) ? TAKE(cells) : NULL;
}

Number *backward_table(Context *context, const Machine *model, Word word, bool exact) {
    SCOPED(Trellis) trellis = {0};
    SCOPED_NUMBERS Number *cells =
        start_trellis(context, model, word, exact, &trellis) && fill_backward(&trellis) ? true_cells(&trellis)
                                                                                        : NULL;
    return cells && OBSERVE(context, backward, (TrellisEvent){model, word, cells}) ? TAKE(cells) : NULL;
}

// Each row is divided by its own sum, which is the word's probability in the row's scale.
Number *posterior_table(Context *context, const Machine *model, Word word, bool exact) {
    SCOPED(Trellis) forward = {0};
    SCOPED(Trellis) backward = {0};
    if (!start_trellis(context, model, word, exact, &forward) || !fill_forward(&forward) ||
        !start_trellis(context, model, word, exact, &backward) || !fill_backward(&backward))
        return NULL;
    for (size_t position = 0; position <= word.length && keep_going(context); position++) {
        Number *row = row_of(&forward, position);
        for (State state = 0; state < forward.states; state++)
            number_scale(&row[state], row_of(&backward, position)[state]);
        SCOPED_NUMBER Number total = numbers_sum(row, forward.states);
        if (number_is_zero(total))
            fail(context, "the word has probability 0, so it has no posterior");
        for (State state = 0; state < forward.states; state++)
            number_replace(&row[state], number_divide(row[state], total));
    }
    return keep_going(context) && !context_failed(context) ? TAKE(forward.cells) : NULL;
}
