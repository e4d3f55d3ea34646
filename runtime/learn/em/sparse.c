#include "runtime/learn/em/sparse.h"

enum { BLOCK = 1024 };

typedef struct {
    const Arrival *begin, *end;
} Row;

// One word's pass.
typedef struct {
    SparsePass *pass;
    Word word;
    size_t moves;
    double *counts;
    Number scale; // The word's weight over its probability.
} Walk;

void sparse_pass_clear(SparsePass *pass) {
    release(pass->checkpoints.arrivals.items);
    release(pass->checkpoints.ends.items);
    release(pass->block.arrivals.items);
    release(pass->block.ends.items);
    release(pass->places);
    release(pass->later);
    release(pass->earlier);
    *pass = (SparsePass){0};
}

static Row row_at(const ArrivalRows *rows, size_t index) {
    const Arrival *arrivals = rows->arrivals.items;
    return (Row){arrivals + (index == 0 ? 0 : rows->ends.items[index - 1]),
                 arrivals + rows->ends.items[index]};
}

static Row last_row(const ArrivalRows *rows) {
    return row_at(rows, rows->ends.count - 1);
}

static bool append_row(Context *context, ArrivalRows *rows, Row row) {
    for (const Arrival *arrival = row.begin; arrival < row.end; arrival++)
        if (!vector_push(context, &rows->arrivals, *arrival))
            return false;
    return vector_push(context, &rows->ends, rows->arrivals.count);
}

// A parameter and its weight. Where a model has no such factor, the index is SIZE_MAX and the weight 1 or 0.
typedef struct {
    size_t index;
    Number weight;
} Factor;

static Factor emission(const EmModel *model, State state, Symbol symbol) {
    if (model->emissions == NULL)
        return (Factor){SIZE_MAX, number_float(1)};
    uint32_t arc = automaton_find_arc(model->emissions, state, symbol);
    if (arc == NO_INDEX)
        return (Factor){SIZE_MAX, number_float(0)};
    return (Factor){model->first_emission + arc, model->parameters[model->first_emission + arc]};
}

static Factor ending(const EmModel *model, State state, Word word) {
    if (model->emissions)
        return emission(model, state, word.symbols[word.length - 1]);
    if (model->endless)
        return (Factor){SIZE_MAX, number_float(1)};
    return (Factor){model->first_stop + state, model->parameters[model->first_stop + state]};
}

static ArcRange moves_from(const EmModel *model, State state, Symbol symbol) {
    return automaton_arcs_for(model->moves, state, model->emissions ? 0 : symbol);
}

static void spread(SparsePass *pass, Arrival from, Symbol symbol, size_t row_begin) {
    const EmModel *model = pass->model;
    Number weight = number_multiply(from.weight, emission(model, from.state, symbol).weight);
    if (number_is_zero(weight))
        return;
    ArcRange arcs = moves_from(model, from.state, symbol);
    for (uint32_t arc = arcs.begin; arc < arcs.end; arc++) {
        State target = model->moves->targets[arc];
        if (number_is_zero(model->parameters[arc]))
            continue;
        if (pass->places[target] == NO_INDEX) {
            pass->places[target] = (uint32_t)(pass->block.arrivals.count - row_begin);
            pass->block.arrivals.items[pass->block.arrivals.count++] = (Arrival){target, number_float(0)};
        }
        number_add_product(&pass->block.arrivals.items[row_begin + pass->places[target]].weight, weight,
                           model->parameters[arc]);
    }
}

static bool advance(Context *context, SparsePass *pass, Symbol symbol) {
    ArrivalRows *block = &pass->block;
    if (!vector_reserve(context, &block->arrivals, pass->model->moves->state_count))
        return false;
    Row row = last_row(block);
    size_t begin = block->arrivals.count;
    for (const Arrival *arrival = row.begin; arrival < row.end; arrival++)
        spread(pass, *arrival, symbol, begin);
    for (size_t index = begin; index < block->arrivals.count; index++)
        pass->places[block->arrivals.items[index].state] = NO_INDEX;
    return vector_push(context, &block->ends, block->arrivals.count) && keep_going(context);
}

// Works out the rows of a block from its checkpoint, and the first row of the next block too.
static bool fill_block(Context *context, Walk *walk, size_t number) {
    SparsePass *pass = walk->pass;
    pass->block.arrivals.count = pass->block.ends.count = 0;
    if (!append_row(context, &pass->block, row_at(&pass->checkpoints, number)))
        return false;
    for (size_t at = number * BLOCK; at < (number + 1) * BLOCK && at < walk->moves; at++)
        if (!advance(context, pass, walk->word.symbols[at]))
            return false;
    return true;
}

static bool run_forward(Context *context, Walk *walk) {
    const EmModel *model = walk->pass->model;
    ArrivalRows *checkpoints = &walk->pass->checkpoints;
    checkpoints->arrivals.count = checkpoints->ends.count = 0;
    for (uint32_t start = 0; start < model->moves->start_count; start++) {
        Arrival arrival = {model->moves->starts[start], model->parameters[model->first_start + start]};
        if (!vector_push(context, &checkpoints->arrivals, arrival))
            return false;
    }
    if (!vector_push(context, &checkpoints->ends, checkpoints->arrivals.count))
        return false;
    for (size_t number = 0; number <= walk->moves / BLOCK; number++)
        if (!fill_block(context, walk, number) ||
            !append_row(context, checkpoints, last_row(&walk->pass->block)))
            return false;
    return true;
}

static void count(const Walk *walk, size_t index, Number forward, Number backward) {
    if (index != SIZE_MAX)
        walk->counts[index] += number_to_double(number_multiply(forward, backward));
}

static Number count_moves(const Walk *walk, Arrival from, Symbol symbol) {
    const EmModel *model = walk->pass->model;
    Factor emitted = emission(model, from.state, symbol);
    Number future = number_float(0);
    if (number_is_zero(emitted.weight))
        return future;
    Number forward = number_multiply(from.weight, emitted.weight);
    ArcRange arcs = moves_from(model, from.state, symbol);
    for (uint32_t arc = arcs.begin; arc < arcs.end; arc++) {
        Number onward =
            number_multiply(model->parameters[arc], walk->pass->later[model->moves->targets[arc]]);
        count(walk, arc, forward, onward);
        number_increase(&future, onward);
    }
    count(walk, emitted.index, forward, future);
    return number_multiply(emitted.weight, future);
}

static void forget_later(SparsePass *pass, Row row) {
    for (const Arrival *arrival = row.begin; arrival < row.end; arrival++)
        pass->later[arrival->state] = number_float(0);
}

static bool count_block(Context *context, const Walk *walk, size_t number) {
    SparsePass *pass = walk->pass;
    for (size_t at = pass->block.ends.count - 1; at-- > 0 && keep_going(context);) {
        Row row = row_at(&pass->block, at);
        for (const Arrival *arrival = row.begin; arrival < row.end; arrival++)
            pass->earlier[arrival->state] =
                count_moves(walk, *arrival, walk->word.symbols[number * BLOCK + at]);
        forget_later(pass, row_at(&pass->block, at + 1));
        Number *swapped = pass->later;
        pass->later = pass->earlier;
        pass->earlier = swapped;
    }
    return !context_failed(context);
}

// The backward weights carry the scale, so that forward times backward is a count.
static bool run_backward(Context *context, Walk *walk) {
    SparsePass *pass = walk->pass;
    Row row = last_row(&pass->block);
    for (const Arrival *arrival = row.begin; arrival < row.end; arrival++) {
        Factor end = ending(pass->model, arrival->state, walk->word);
        pass->later[arrival->state] = number_multiply(end.weight, walk->scale);
        count(walk, end.index, arrival->weight, pass->later[arrival->state]);
    }
    size_t last = walk->moves / BLOCK;
    for (size_t number = last + 1; number-- > 0;)
        if ((number < last && !fill_block(context, walk, number)) || !count_block(context, walk, number))
            return false;
    row = row_at(&pass->block, 0);
    for (const Arrival *arrival = row.begin; arrival < row.end; arrival++)
        count(walk, pass->model->first_start + (size_t)(arrival - row.begin), arrival->weight,
              pass->later[arrival->state]);
    forget_later(pass, row);
    return true;
}

static bool prepare(Context *context, SparsePass *pass) {
    if (pass->places == NULL) {
        uint32_t states = pass->model->moves->state_count;
        pass->places = indices_filled(context, states, NO_INDEX);
        pass->later = ALLOCATE(context, states, Number);
        pass->earlier = ALLOCATE(context, states, Number);
    }
    return pass->places && pass->later && pass->earlier;
}

bool sparse_expect(Context *context, SparsePass *pass, Word word, double weight, double *counts,
                   double *logprob) {
    Walk walk = {pass, word, em_move_count(pass->model, word)};
    walk.counts = counts;
    if (!prepare(context, pass) || !run_forward(context, &walk))
        return false;
    Number probability = number_float(0);
    Row row = last_row(&pass->block);
    for (const Arrival *arrival = row.begin; arrival < row.end; arrival++)
        number_add_product(&probability, arrival->weight, ending(pass->model, arrival->state, word).weight);
    *logprob = number_log(probability);
    if (number_is_zero(probability))
        return true;
    walk.scale = number_divide(number_float(weight), probability);
    return run_backward(context, &walk);
}
