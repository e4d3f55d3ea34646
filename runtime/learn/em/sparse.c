#include "runtime/learn/em/sparse.h"

// Kept row n is the one at position n·BLOCK, up to the block in hand, whose rows all follow.
enum { BLOCK = 1024 };

void sparse_pass_clear(SparsePass *pass) {
    trellis_clear(&pass->trellis);
    backward_clear(&pass->backward);
}

// Works out the rows of a block from its first, up to the first of the next.
static bool fill_block(Trellis *trellis, Word word, size_t block) {
    trellis_truncate(trellis, block + 1);
    bool going = trellis_resume(trellis, block);
    for (size_t at = block * BLOCK; going && at < (block + 1) * BLOCK && at < word.length; at++)
        going = trellis_step(trellis, word.symbols[at]);
    return going;
}

static double product_of(Number a, Number b, Number c) {
    return number_to_double(number_multiply(number_multiply(a, b), c));
}

// `factor` is the word's weight over its probability.
static bool count_row(SparsePass *pass, Word word, size_t position, KeptRow row, Number factor,
                      double *counts) {
    const EmModel *model = pass->model;
    const TrellisCell *cells = pass->trellis.kept.cells.items + row.begin;
    ArcCounting counting = {counts, pass->trellis.kept.weights.items + row.begin,
                            over_divisor(factor, row.divisor)};
    if (!backward_step(&pass->backward, word, position, cells, row.count, &counting))
        return false;
    if (position > 0 && position < word.length && !model->emissions)
        return true;
    const Lattice *lattice = &model->lattice;
    factor = over_divisor(counting.factor, pass->backward.divisor);
    for (size_t place = 0; place < row.count; place++) {
        State state = cells[place].state;
        Number forward = counting.forward_weights[place];
        if (position == word.length && !model->endless)
            counts[model->first_stop + state] +=
                product_of(forward, lattice_final_weight(lattice, state, position, false), counting.factor);
        if (position > 0 && model->emissions && !lattice_is_silent(lattice, state))
            counts[model->first_emission +
                   automaton_find_arc(model->emissions, state, word.symbols[position - 1])] +=
                product_of(forward, pass->backward.weights[place], factor);
    }
    // The first row begins with the starts that have any weight, in their order.
    for (size_t start = 0, place = 0; position == 0 && start < model->moves->start_count; start++) {
        Number weight = number_multiply(model->parameters[model->first_start + start], row.divisor);
        if (!number_is_zero(weight))
            counts[model->first_start + start] += product_of(weight, pass->backward.weights[place++], factor);
    }
    return true;
}

bool sparse_expect(Context *context, SparsePass *pass, Word word, double weight, double *counts,
                   double *logprob) {
    const EmModel *model = pass->model;
    Trellis *trellis = &pass->trellis;
    if (trellis->stepper.context == NULL) {
        const Automaton *reader = model->emissions ? model->emissions : model->moves;
        *trellis = (Trellis){{context, &reader->machine}, model->lattice, SEMIRING_SUM, KEEP_WEIGHTS};
        pass->backward = (Backward){context, &model->lattice};
    }
    size_t last = word.length / BLOCK;
    bool going = trellis_start(trellis);
    for (size_t block = 0; going && block < last; block++) {
        going = fill_block(trellis, word, block);
        trellis_truncate(trellis, block + 1);
        going = going && trellis_keep_row(trellis);
    }
    TrellisTotal total = {0};
    if (!going || !fill_block(trellis, word, last) || !trellis_total(trellis, NULL, &total))
        return false;
    *logprob = number_log(total.weight);
    Number factor = number_divide(number_float(weight), total.weight);
    for (size_t position = word.length + 1; going && !number_is_zero(total.weight) && position-- > 0;) {
        size_t block = position / BLOCK;
        going =
            (position == word.length || position % BLOCK < BLOCK - 1 || fill_block(trellis, word, block)) &&
            count_row(pass, word, position, trellis->kept_rows.items[block + position % BLOCK], factor,
                      counts);
    }
    return going;
}
