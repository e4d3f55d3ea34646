#include "runtime/learn/em/dense.h"

#include <string.h>

// Forward times backward weights add up to DENSE_UNIT at each position. Below this, no sum of their products
// overflows, and a dropped entry costs the word far less than DENSE_NOISE.
static const double MAX_BACKWARD = 0x1p340;

// A block's rows should stay in the second cache, and those that are counted together in the first.
enum { BLOCK_CELLS = 1 << 14, MIN_BLOCK = 64, MAX_BLOCK = 1024, COUNTED_TOGETHER = 32 };

bool dense_counting_pays(const EmModel *model) {
    // A parameter costs the sparse pass about as much as so many entries. In a deterministic model that pass
    // follows one arc a symbol, which only the narrowest rows can match.
    enum { ENTRIES_PER_PARAMETER = 100, MAX_DETERMINISTIC_STATES = 16 };
    double states = model->moves->state_count;
    double entries = states * states * machine_symbol_count(&model->moves->machine) +
                     (model->emissions ? states * machine_symbol_count(&model->emissions->machine) : 0);
    return !model->lattice.silence &&
           (!model->moves->machine.is_deterministic || states <= MAX_DETERMINISTIC_STATES) &&
           entries <= fmin(ENTRIES_PER_PARAMETER * (double)model->size, MAX_DENSE_ENTRIES);
}

bool dense_pass_start(Context *context, DensePass *pass, const DenseModel *dense, size_t symbols) {
    size_t width = dense->width;
    double fitting = fmax(MIN_BLOCK, fmin(MAX_BLOCK, BLOCK_CELLS / (double)width));
    size_t block = (size_t)fmin(fitting, (double)symbols + 1);
    *pass = (DensePass){dense, block};
    pass->forward = ALLOCATE_ALIGNED(context, (3 * block + 3) * width + block, double);
    pass->sums = ALLOCATE_ALIGNED(context, dense->size, double);
    pass->matrix_of = indices_filled(context, 2 * block + dense->matrix_count, NO_INDEX);
    if (!pass->forward || !pass->sums || !pass->matrix_of)
        return false;
    pass->backward = pass->forward + (block + 1) * width;
    pass->onward = pass->backward + block * width;
    pass->later = pass->onward + block * width;
    pass->endings = pass->later + width;
    pass->scales = pass->endings + width;
    pass->next_rows = pass->matrix_of + block;
    pass->first_rows = pass->next_rows + block;
    return true;
}

void dense_pass_clear(DensePass *pass) {
    release_aligned(pass->forward);
    release_aligned(pass->sums);
    RELEASE_ALL(pass->matrix_of, pass->checkpoints.items);
    *pass = (DensePass){0};
}

// The sums that go with some weights of the dense model.
static double *sums_for(const DensePass *pass, const double *weights) {
    return pass->sums + (weights - pass->dense->matrices);
}

// The first forward row that does not wait to be counted.
static double *free_rows(const DensePass *pass) {
    return pass->forward + pass->waiting * pass->dense->width;
}

KERNEL_PART bool backward_rows(size_t width, const DensePass *pass, const Symbol *symbols, size_t count) {
    const DenseModel dense = *pass->dense;
    const DensePass own = *pass;
    for (size_t at = count; at-- > 0;) {
        double *row = own.backward + (own.waiting + at) * width;
        double scale = own.scales[at];
        Lanes sums = {0};
        FOR_EACH_VECTOR(state, width)
            sums += LANES_AT(row + state) = (LANES_AT(own.later + state) + DENSE_TINY) * scale;
        if (sum_lanes(&sums) > MAX_BACKWARD || is_abandoned())
            return false;
        double *onward = dense.emissions ? own.onward + at * width : own.later;
        multiply_row(dense.products, row,
                     dense.transposes + (dense.emissions ? 0 : symbols[at] * width * width), width, onward);
        if (dense.emissions == NULL)
            continue;
        const double *emissions = dense.emissions + symbols[at] * width;
        FOR_EACH_VECTOR(state, width)
            LANES_AT(own.later + state) = LANES_AT(onward + state) * LANES_AT(emissions + state);
    }
    return true;
}

// Takes `later` from the end of the block to its start. Row t of `backward` becomes what multiplies row t of
// `forward` and a matrix into counts. False if it grows too large.
VECTORISED static bool fill_backward(const DensePass *pass, const Symbol *symbols, size_t count) {
    return WITH_WIDTH(pass->dense->width, backward_rows, pass, symbols, count);
}

// Counts an HMM's emissions, and leaves the block's rows waiting, with the weight in the forward ones.
VECTORISED static void keep_block(DensePass *pass, const Symbol *symbols, size_t count, double weight) {
    size_t width = pass->dense->width;
    double *emitted = pass->dense->emissions ? sums_for(pass, pass->dense->emissions) : NULL;
    double *row = free_rows(pass);
    const double *onward = pass->onward;
    for (size_t at = 0; at < count; at++, row += width, onward += width) {
        Symbol symbol = symbols[at];
        pass->matrix_of[pass->waiting++] = emitted ? 0 : symbol;
        for (size_t state = 0; weight != 1 && state < width; state += LANES)
            LANES_AT(row + state) *= weight;
        for (size_t state = 0; emitted && state < width; state += LANES)
            LANES_AT(emitted + symbol * width + state) += LANES_AT(row + state) * LANES_AT(onward + state);
    }
}

static void count_matrix(const DensePass *pass, uint32_t matrix) {
    size_t width = pass->dense->width;
    size_t offsets[COUNTED_TOGETHER];
    for (uint32_t row = pass->first_rows[matrix]; row != NO_INDEX;) {
        RowPairs pairs = {pass->forward, pass->backward, offsets};
        for (; row != NO_INDEX && pairs.count < COUNTED_TOGETHER; row = pass->next_rows[row])
            offsets[pairs.count++] = row * width;
        pass->dense->products->add_outer(pairs, width, pass->sums + matrix * width * width);
    }
}

static void count_waiting(DensePass *pass) {
    for (uint32_t row = (uint32_t)pass->waiting; row-- > 0;) {
        pass->next_rows[row] = pass->first_rows[pass->matrix_of[row]];
        pass->first_rows[pass->matrix_of[row]] = row;
    }
    for (uint32_t row = 0; row < pass->waiting; row++) {
        uint32_t matrix = pass->matrix_of[row];
        if (pass->first_rows[matrix] == row)
            count_matrix(pass, matrix);
        pass->first_rows[matrix] = NO_INDEX;
    }
    pass->waiting = 0;
}

typedef struct {
    DensePass *pass;
    Word word;
    size_t moves, last_block;
    double weight;
} DenseWalk;

static size_t block_length(const DenseWalk *walk, size_t number) {
    return number < walk->last_block ? walk->pass->block : walk->moves - number * walk->pass->block;
}

// Works out the rows of a block from its checkpoint, and gives the power of two that they gained.
static int64_t fill_forward(const DenseWalk *walk, size_t number) {
    DensePass *pass = walk->pass;
    size_t width = pass->dense->width;
    if (pass->waiting + block_length(walk, number) > pass->block)
        count_waiting(pass);
    memcpy(free_rows(pass), pass->checkpoints.items + number * width, width * sizeof(double));
    DenseBatch batch = {
        {{walk->word.symbols + number * pass->block}}, 1, free_rows(pass), .scales = pass->scales};
    dense_advance(pass->dense, &batch, block_length(walk, number));
    return batch.words[0].exponent;
}

// What the last forward row is multiplied by. An HMM makes no move after its last symbol.
static const double *end_weights(const DenseWalk *walk) {
    const DenseModel *dense = walk->pass->dense;
    return dense->emissions ? dense->emissions + walk->word.symbols[walk->moves] * dense->width
                            : dense->finals;
}

// Sets the last backward row, and gives the logarithm of the word's probability, or NAN.
static double run_forward(const DenseWalk *walk) {
    DensePass *pass = walk->pass;
    size_t width = pass->dense->width;
    const double *row = pass->dense->starts;
    int64_t exponent = -ilogb(DENSE_UNIT);
    for (size_t number = 0; number <= walk->last_block; number++) {
        memcpy(pass->checkpoints.items + number * width, row, width * sizeof(double));
        exponent += fill_forward(walk, number);
        row = free_rows(pass) + block_length(walk, number) * width;
    }
    double *end = memcpy(pass->later, end_weights(walk), width * sizeof(double));
    for (size_t state = 0; pass->dense->emissions && state < width; state++)
        end[state] *= pass->dense->finals[state];
    double total = dot_product(row, end, width);
    if (total < DENSE_TINY)
        return NAN;
    for (size_t state = 0; state < width; state++) {
        pass->later[state] = end[state] * (DENSE_UNIT / total);
        pass->endings[state] = row[state] * pass->later[state];
    }
    return number_log(number_wide(total, exponent));
}

// False if the word is refused.
static bool run_backward(const DenseWalk *walk) {
    DensePass *pass = walk->pass;
    const DenseModel *dense = pass->dense;
    for (size_t number = walk->last_block + 1; number-- > 0;) {
        const Symbol *symbols = walk->word.symbols + number * pass->block;
        if (number < walk->last_block)
            fill_forward(walk, number);
        if (!fill_backward(pass, symbols, block_length(walk, number)))
            return false;
        keep_block(pass, symbols, block_length(walk, number), walk->weight);
    }
    double *starts = sums_for(pass, dense->starts);
    for (size_t state = 0; state < dense->width; state++)
        starts[state] += walk->weight * dense->starts[state] * pass->later[state];
    add_multiple(sums_for(pass, end_weights(walk)), walk->weight, pass->endings, dense->width);
    if (dense->emissions)
        add_multiple(sums_for(pass, dense->finals), walk->weight, pass->endings, dense->width);
    return true;
}

bool dense_expect(Context *context, DensePass *pass, Word word, double weight, double *logprob) {
    const DenseModel *dense = pass->dense;
    size_t moves = word.length - (dense->emissions != NULL);
    DenseWalk walk = {pass, word, moves, moves / pass->block, weight};
    // A word of several blocks may be refused after some of them have been counted.
    if (walk.last_block > 0)
        count_waiting(pass);
    SCOPED_MEMORY double *before =
        walk.last_block > 0 ? duplicate(context, pass->sums, dense->size, sizeof(double)) : NULL;
    if (context_failed(context) ||
        !vector_reserve(context, &pass->checkpoints, (walk.last_block + 1) * dense->width))
        return false;
    *logprob = run_forward(&walk);
    if (!isnan(*logprob) && !run_backward(&walk))
        *logprob = NAN;
    if (isnan(*logprob) && before) {
        memcpy(pass->sums, before, dense->size * sizeof(double));
        pass->waiting = 0;
    }
    return keep_going(context);
}

void dense_collect(DensePass *pass, const EmModel *model, double *counts) {
    const DenseModel *dense = pass->dense;
    count_waiting(pass);
    for (uint32_t start = 0; start < model->moves->start_count; start++)
        counts[model->first_start + start] +=
            sums_for(pass, dense->starts)[model->moves->starts[start]] / DENSE_UNIT;
    for (State state = 0; state < model->moves->state_count && !is_abandoned(); state++) {
        FOR_EACH_ARC(arc, model->moves, state) {
            size_t cell = dense_cell(dense, model->moves->symbols[arc], state, model->moves->targets[arc]);
            counts[arc] += pass->sums[cell] / DENSE_UNIT * dense->matrices[cell];
        }
        counts[model->first_stop + state] +=
            model->endless ? 0 : sums_for(pass, dense->finals)[state] / DENSE_UNIT;
        if (model->emissions)
            FOR_EACH_ARC(arc, model->emissions, state)
                counts[model->first_emission + arc] +=
                    sums_for(pass, dense->emissions)[model->emissions->symbols[arc] * dense->width + state] /
                    DENSE_UNIT;
    }
}
