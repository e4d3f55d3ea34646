#include "runtime/learn/em/dense.h"

#include <string.h>

#include "runtime/learn/em/multiply.h"
#include "runtime/learn/em/outer_products.h"

// With these and DENSE_TINY, what is dropped at one position is below 1e-55 of the word, and no product is
// subnormal.
static const double LEAST_SCALE = 1e-20;
static const double MOST_BACKWARD = 1e20;

// A block's rows should stay in the second cache, and those that are counted together in the first.
enum { BLOCK_CELLS = 1 << 14, SHORTEST_BLOCK = 64, LONGEST_BLOCK = 1024, COUNTED_TOGETHER = 32 };

// With a constant for a width, a narrow row stays in registers.
#define WITH_WIDTH(width, kernel, ...)                                                                       \
    ((width) == 4    ? kernel(4, __VA_ARGS__)                                                                \
     : (width) == 8  ? kernel(8, __VA_ARGS__)                                                                \
     : (width) == 16 ? kernel(16, __VA_ARGS__)                                                               \
                     : kernel(width, __VA_ARGS__))

static double *emission_sums(const DensePass *pass) {
    return pass->sums + pass->dense->matrices * pass->dense->width * pass->dense->width;
}

static double *start_sums(const DensePass *pass) {
    return emission_sums(pass) + pass->dense->emission_rows * pass->dense->width;
}

static double *end_sums(const DensePass *pass) {
    return start_sums(pass) + pass->dense->width;
}

static size_t sums_size(const DenseModel *dense) {
    return (dense->matrices * dense->width + dense->emission_rows + 2) * dense->width;
}

bool dense_pass_start(Context *context, DensePass *pass, const DenseModel *dense, size_t symbols) {
    double fitting = fmax(SHORTEST_BLOCK, fmin(LONGEST_BLOCK, BLOCK_CELLS / (double)dense->width));
    size_t block = (size_t)fmin(fitting, (double)symbols + 1);
    *pass = (DensePass){dense, block};
    pass->forward = ALLOCATE_ALIGNED(context, (block + 1) * dense->width, double);
    pass->backward = ALLOCATE_ALIGNED(context, block * dense->width, double);
    pass->onward = ALLOCATE_ALIGNED(context, block * dense->width, double);
    pass->scratch = ALLOCATE_ALIGNED(context, 2 * dense->width, double);
    pass->sums = ALLOCATE_ALIGNED(context, sums_size(dense), double);
    pass->scales = ALLOCATE(context, block, double);
    pass->matrix_of = ALLOCATE(context, block, uint32_t);
    pass->next_rows = ALLOCATE(context, block, uint32_t);
    pass->first_rows = indices_filled(context, dense->matrices, NO_INDEX);
    return !context_failed(context);
}

void dense_pass_clear(DensePass *pass) {
    release_aligned(pass->forward);
    release_aligned(pass->backward);
    release_aligned(pass->onward);
    release_aligned(pass->scratch);
    release_aligned(pass->sums);
    release(pass->scales);
    release(pass->matrix_of);
    release(pass->next_rows);
    release(pass->first_rows);
    release(pass->checkpoints.items);
    *pass = (DensePass){0};
}

#define FOR_EACH_VECTOR(at, width) _Pragma("GCC unroll 4") for (size_t at = 0; (at) < (width); (at) += LANES)

KERNEL_PART double sum_lanes(const Lanes *lanes) {
    return ((*lanes)[0] + (*lanes)[2]) + ((*lanes)[1] + (*lanes)[3]);
}

// The first forward row that does not wait to be counted.
static double *free_rows(const DensePass *pass) {
    return pass->forward + pass->waiting * pass->dense->width;
}

// The sum of a product comes from the matrix's row sums, so that dividing need not wait for multiplying.
KERNEL_PART bool forward_rows(size_t width, const DensePass *pass, const Symbol *symbols, size_t count,
                              double *logprob) {
    const DenseModel dense = *pass->dense;
    double *row = free_rows(pass);
    double *scales = pass->scales;
    double product = 1;
    for (size_t at = 0; at < count; at++, row += width) {
        size_t matrix = dense.emission_rows > 0 ? 0 : symbols[at];
        const double *emissions = dense.emission_rows > 0 ? dense.emissions + symbols[at] * width : NULL;
        Lanes sums = {0};
        FOR_EACH_VECTOR(state, width) {
            if (emissions)
                LANES_AT(row + state) *= LANES_AT(emissions + state);
            sums += LANES_AT(row + state) * LANES_AT(dense.row_sums + matrix * width + state);
        }
        double sum = sum_lanes(&sums);
        if (sum < LEAST_SCALE || is_abandoned())
            return false;
        double scale = scales[at] = 1 / sum;
        multiply_row(&dense.products, row, dense.forward + matrix * width * width, width, row + width);
        FOR_EACH_VECTOR(state, width) {
            Lanes scaled = LANES_AT(row + width + state) * scale;
            LANES_AT(row + width + state) = (Lanes)((LaneFlags)scaled & (scaled > DENSE_TINY));
        }
        product *= sum;
        if (product < 1e-250) {
            *logprob += log(product);
            product = 1;
        }
    }
    *logprob += log(product);
    return true;
}

// From the first forward row of the block, works out the rest. Each is scaled to a sum of 1 and then, but
// for the last, multiplied by an HMM's emissions. False if a sum is too small.
VECTORISED static bool fill_forward(const DensePass *pass, const Symbol *symbols, size_t count,
                                    double *logprob) {
    return WITH_WIDTH(pass->dense->width, forward_rows, pass, symbols, count, logprob);
}

KERNEL_PART bool is_too_large(const double *row, size_t width) {
    Lanes sums = {0};
    FOR_EACH_VECTOR(state, width)
        sums += LANES_AT(row + state);
    return sum_lanes(&sums) > MOST_BACKWARD;
}

KERNEL_PART bool backward_rows(size_t width, const DensePass *pass, const Symbol *symbols, size_t count) {
    const DenseModel dense = *pass->dense;
    const DensePass own = *pass;
    double *future = own.scratch;
    for (size_t at = count; at-- > 0;) {
        double *row = own.backward + (own.waiting + at) * width;
        double scale = own.scales[at];
        if (is_too_large(future, width) || is_abandoned())
            return false;
        FOR_EACH_VECTOR(state, width)
            LANES_AT(row + state) = (LANES_AT(future + state) + DENSE_TINY) * scale;
        size_t matrix = dense.emission_rows > 0 ? 0 : symbols[at];
        double *onward = dense.emission_rows > 0 ? own.onward + at * width : future;
        multiply_row(&dense.products, row, dense.backward + matrix * width * width, width, onward);
        if (dense.emission_rows == 0)
            continue;
        const double *emissions = dense.emissions + symbols[at] * width;
        FOR_EACH_VECTOR(state, width)
            LANES_AT(future + state) = LANES_AT(onward + state) * LANES_AT(emissions + state);
    }
    return !is_too_large(future, width);
}

// Takes `scratch`, the backward row after the block, to the one at its start. Row t of `backward` becomes
// what multiplies row t of `forward` and a matrix into counts. False if the row grows too large.
VECTORISED static bool fill_backward(const DensePass *pass, const Symbol *symbols, size_t count) {
    return WITH_WIDTH(pass->dense->width, backward_rows, pass, symbols, count);
}

// Counts an HMM's emissions, and leaves the block's rows waiting, with the weight in the forward ones.
VECTORISED static void keep_block(DensePass *pass, const Symbol *symbols, size_t count, double weight) {
    size_t width = pass->dense->width;
    double *emitted = pass->dense->emission_rows > 0 ? emission_sums(pass) : NULL;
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
        add_outer_products(pairs, width, pass->sums + matrix * width * width);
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

// One word's pass.
typedef struct {
    DensePass *pass;
    Word word;
    size_t moves, last_block;
    double weight, logprob;
    bool refused;
} Walk;

static size_t block_length(const Walk *walk, size_t number) {
    return number < walk->last_block ? walk->pass->block : walk->moves - number * walk->pass->block;
}

static void forward_block(Walk *walk, size_t number, double *logprob) {
    DensePass *pass = walk->pass;
    size_t width = pass->dense->width;
    if (pass->waiting + block_length(walk, number) > pass->block)
        count_waiting(pass);
    memcpy(free_rows(pass), pass->checkpoints.items + number * width, width * sizeof(double));
    walk->refused =
        !fill_forward(pass, walk->word.symbols + number * pass->block, block_length(walk, number), logprob);
}

static void run_forward(Context *context, Walk *walk) {
    DensePass *pass = walk->pass;
    size_t width = pass->dense->width;
    const double *row = pass->dense->start;
    for (size_t number = 0; number <= walk->last_block && !walk->refused && keep_going(context); number++) {
        memcpy(pass->checkpoints.items + number * width, row, width * sizeof(double));
        forward_block(walk, number, &walk->logprob);
        row = pass->forward + pass->block * width;
    }
}

// Sets the last backward row, and after it in `scratch` the posteriors there.
static void end_word(Walk *walk) {
    const DenseModel *dense = walk->pass->dense;
    const double *end = dense->model->emissions
                            ? dense->emissions + walk->word.symbols[walk->moves] * dense->width
                            : dense->end;
    const double *row = free_rows(walk->pass) + block_length(walk, walk->last_block) * dense->width;
    double total = dot_product(row, end, dense->width);
    walk->refused = total < LEAST_SCALE;
    walk->logprob += log(total);
    double *scratch = walk->pass->scratch;
    for (size_t state = 0; state < dense->width && !walk->refused; state++) {
        scratch[state] = end[state] / total;
        scratch[dense->width + state] = row[state] * scratch[state];
    }
}

static void run_backward(Context *context, Walk *walk) {
    DensePass *pass = walk->pass;
    for (size_t number = walk->last_block + 1; number-- > 0 && !walk->refused && keep_going(context);) {
        const Symbol *symbols = walk->word.symbols + number * pass->block;
        if (number < walk->last_block)
            forward_block(walk, number, &(double){0});
        walk->refused = !fill_backward(pass, symbols, block_length(walk, number));
        if (!walk->refused)
            keep_block(pass, symbols, block_length(walk, number), walk->weight);
    }
}

static void count_ends(const Walk *walk) {
    const DensePass *pass = walk->pass;
    const DenseModel *dense = pass->dense;
    double *ends = dense->model->emissions
                       ? emission_sums(pass) + walk->word.symbols[walk->moves] * dense->width
                       : end_sums(pass);
    double *starts = start_sums(pass);
    for (size_t state = 0; state < dense->width; state++)
        starts[state] += walk->weight * dense->start[state] * pass->scratch[state];
    add_multiple(ends, walk->weight, pass->scratch + dense->width, dense->width);
}

bool dense_expect(Context *context, DensePass *pass, Word word, double weight, double *logprob) {
    size_t moves = em_move_count(pass->dense->model, word);
    Walk walk = {pass, word, moves, moves / pass->block, weight};
    size_t size = sums_size(pass->dense);
    // A word of several blocks may be refused after some of them have been counted.
    if (walk.last_block > 0)
        count_waiting(pass);
    SCOPED_MEMORY double *before =
        walk.last_block > 0 ? duplicate(context, pass->sums, size, sizeof(double)) : NULL;
    if (context_failed(context) ||
        !vector_reserve(context, &pass->checkpoints, (walk.last_block + 1) * pass->dense->width))
        return false;
    run_forward(context, &walk);
    if (!walk.refused)
        end_word(&walk);
    run_backward(context, &walk);
    if (!walk.refused)
        count_ends(&walk);
    if (walk.refused && before && keep_going(context)) {
        memcpy(pass->sums, before, size * sizeof(double));
        pass->waiting = 0;
    }
    *logprob = walk.refused ? NAN : walk.logprob;
    return !context_failed(context) && keep_going(context);
}

void dense_collect(DensePass *pass, double *counts) {
    const DenseModel *dense = pass->dense;
    const EmModel *model = dense->model;
    count_waiting(pass);
    for (uint32_t start = 0; start < model->moves->start_count; start++)
        counts[model->first_start + start] += start_sums(pass)[model->moves->starts[start]];
    for (State state = 0; state < model->moves->state_count && !is_abandoned(); state++) {
        FOR_EACH_ARC(arc, model->moves, state) {
            size_t cell = dense_cell(dense, model->moves->symbols[arc], state, model->moves->targets[arc]);
            counts[arc] += pass->sums[cell] * dense->forward[cell];
        }
        counts[model->first_stop + state] += model->endless ? 0 : end_sums(pass)[state];
        if (model->emissions == NULL)
            continue;
        FOR_EACH_ARC(arc, model->emissions, state) {
            counts[model->first_emission + arc] +=
                emission_sums(pass)[model->emissions->symbols[arc] * dense->width + state];
        }
    }
}
