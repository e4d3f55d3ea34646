#include "runtime/learn/em/dense.h"

#include <string.h>

#include "runtime/learn/float_lanes.h"

// With these, what is dropped at one position is below 1e-55 of the word, and no product is subnormal.
static const double TINY = 1e-95;
static const double LEAST_SCALE = 1e-20;
static const double MOST_BACKWARD = 1e20;

// The multiplications in one block, which is the longest time between looks at the alarm.
enum { BLOCK_WORK = 1 << 24, LONGEST_BLOCK = 1024, MOST_MATRIX_CELLS = 1 << 25, GROUP = 4 };

typedef int64_t LaneMask __attribute__((vector_size(sizeof(Lanes))));

static size_t matrix_count(const EmModel *model) {
    return model->emissions ? 1 : machine_symbol_count(&model->moves->machine);
}

static size_t emission_rows(const EmModel *model) {
    return model->emissions ? machine_symbol_count(&model->emissions->machine) : 0;
}

bool dense_is_better(const EmModel *model) {
    double states = model->moves->state_count;
    double cells = states * states * (double)matrix_count(model);
    if (model->moves->machine.is_deterministic && states > 16)
        return false;
    return cells + states * (double)emission_rows(model) <=
           fmin(100.0 * (double)model->size, MOST_MATRIX_CELLS);
}

static size_t matrix_size(const DenseModel *dense) {
    return dense->states * dense->width;
}

// A parameter that is not 0 is at least TINY, which errs by no more than dropping a forward weight does.
static double parameter(const EmModel *model, size_t index) {
    return number_is_zero(model->parameters[index]) ? 0
                                                    : fmax(number_to_double(model->parameters[index]), TINY);
}

static void fill_state(DenseModel *dense, State state) {
    const EmModel *model = dense->model;
    FOR_EACH_ARC(arc, model->moves, state) {
        size_t matrix = model->moves->symbols[arc] * matrix_size(dense);
        State target = model->moves->targets[arc];
        dense->forward[matrix + state * dense->width + target] = parameter(model, arc);
        dense->backward[matrix + target * dense->width + state] = parameter(model, arc);
    }
    dense->end[state] = model->endless ? 1 : parameter(model, model->first_stop + state);
    if (model->emissions == NULL)
        return;
    FOR_EACH_ARC(arc, model->emissions, state) {
        dense->emissions[model->emissions->symbols[arc] * dense->width + state] =
            parameter(model, model->first_emission + arc);
    }
}

bool dense_model_make(Context *context, DenseModel *dense, const EmModel *model) {
    size_t states = model->moves->state_count;
    *dense = (DenseModel){model, states, padded_to(states, LANES), matrix_count(model)};
    dense->forward = ALLOCATE_ALIGNED(context, dense->matrices * matrix_size(dense), double);
    dense->backward = ALLOCATE_ALIGNED(context, dense->matrices * matrix_size(dense), double);
    dense->emissions = ALLOCATE_ALIGNED(context, emission_rows(model) * dense->width, double);
    dense->start = ALLOCATE_ALIGNED(context, dense->width, double);
    dense->end = ALLOCATE_ALIGNED(context, dense->width, double);
    if (context_failed(context))
        return false;
    for (State state = 0; state < states; state++)
        fill_state(dense, state);
    for (uint32_t start = 0; start < model->moves->start_count; start++)
        dense->start[model->moves->starts[start]] = parameter(model, model->first_start + start);
    return true;
}

void dense_model_clear(DenseModel *dense) {
    release_aligned(dense->forward);
    release_aligned(dense->backward);
    release_aligned(dense->emissions);
    release_aligned(dense->start);
    release_aligned(dense->end);
    *dense = (DenseModel){0};
}

static double *emission_sums(const DensePass *pass) {
    return pass->sums + pass->dense->matrices * matrix_size(pass->dense);
}

static double *start_sums(const DensePass *pass) {
    return emission_sums(pass) + emission_rows(pass->dense->model) * pass->dense->width;
}

static double *end_sums(const DensePass *pass) {
    return start_sums(pass) + pass->dense->width;
}

static size_t sums_size(const DenseModel *dense) {
    return dense->matrices * matrix_size(dense) + (emission_rows(dense->model) + 2) * dense->width;
}

bool dense_pass_start(Context *context, DensePass *pass, const DenseModel *dense, size_t longest_word) {
    size_t block =
        (size_t)fmin(fmin(LONGEST_BLOCK, (double)longest_word), BLOCK_WORK / (double)matrix_size(dense)) + 1;
    *pass = (DensePass){dense, block};
    pass->forward = ALLOCATE_ALIGNED(context, (block + 1) * dense->width, double);
    pass->backward = ALLOCATE_ALIGNED(context, (block + 1) * dense->width, double);
    pass->onward = ALLOCATE_ALIGNED(context, block * dense->width, double);
    pass->scratch = ALLOCATE_ALIGNED(context, 2 * dense->width, double);
    pass->sums = ALLOCATE_ALIGNED(context, sums_size(dense), double);
    pass->scales = ALLOCATE(context, block, double);
    return !context_failed(context);
}

void dense_pass_clear(DensePass *pass) {
    release_aligned(pass->forward);
    release_aligned(pass->backward);
    release_aligned(pass->onward);
    release_aligned(pass->scratch);
    release_aligned(pass->sums);
    release(pass->scales);
    release(pass->checkpoints.items);
    *pass = (DensePass){0};
}

// `blocks` is a constant, so that the sums stay in registers.
KERNEL_PART void multiply_blocks(const DenseModel *dense, const double *row, const double *matrix,
                                 double *result, size_t blocks) {
    Lanes sums[8] = {{0}};
    for (size_t state = 0; state < dense->states; state++, matrix += dense->width) {
#pragma GCC unroll 8
        for (size_t block = 0; block < blocks; block++)
            sums[block] += row[state] * LANES_AT(matrix + block * LANES);
    }
#pragma GCC unroll 8
    for (size_t block = 0; block < blocks; block++)
        LANES_AT(result + block * LANES) = sums[block];
}

KERNEL_PART void multiply(const DenseModel *dense, const double *row, const double *matrix, double *result) {
    size_t at = 0;
    for (; at + 8 * LANES <= dense->width; at += 8 * LANES)
        multiply_blocks(dense, row, matrix + at, result + at, 8);
    for (; at + 4 * LANES <= dense->width; at += 4 * LANES)
        multiply_blocks(dense, row, matrix + at, result + at, 4);
    for (; at + 2 * LANES <= dense->width; at += 2 * LANES)
        multiply_blocks(dense, row, matrix + at, result + at, 2);
    if (at < dense->width)
        multiply_blocks(dense, row, matrix + at, result + at, 1);
}

KERNEL_PART double sum_row(const double *row, size_t width) {
    Lanes sum = {0};
    for (size_t at = 0; at < width; at += LANES)
        sum += LANES_AT(row + at);
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

KERNEL_PART void multiply_entries(double *row, const double *factors, size_t width) {
    for (size_t at = 0; at < width; at += LANES)
        LANES_AT(row + at) *= LANES_AT(factors + at);
}

KERNEL_PART size_t matrix_offset(const DenseModel *dense, Symbol symbol) {
    return dense->matrices == 1 ? 0 : symbol * dense->states * dense->width;
}

// From the first forward row of the block, works out the rest. Each is scaled to a sum of 1 and then, but
// for the last, multiplied by an HMM's emissions. False if a sum is too small.
VECTORISED static bool fill_forward(DensePass *pass, const Symbol *symbols, size_t count, double *logprob) {
    const DenseModel *dense = pass->dense;
    double *row = pass->forward;
    double product = 1;
    for (size_t at = 0; at < count; at++, row += dense->width) {
        double *next = row + dense->width;
        if (dense->model->emissions)
            multiply_entries(row, dense->emissions + symbols[at] * dense->width, dense->width);
        multiply(dense, row, dense->forward + matrix_offset(dense, symbols[at]), next);
        double sum = sum_row(next, dense->width);
        if (sum < LEAST_SCALE)
            return false;
        double scale = pass->scales[at] = 1 / sum;
        for (size_t state = 0; state < dense->width; state += LANES) {
            Lanes scaled = LANES_AT(next + state) * scale;
            LANES_AT(next + state) = (Lanes)((LaneMask)scaled & (scaled > TINY));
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

// Takes `scratch`, the backward row after the block, to the one at its start. Row t of `backward` becomes
// what multiplies row t of `forward` and a matrix into counts. False if the row grows too large.
VECTORISED static bool fill_backward(DensePass *pass, const Symbol *symbols, size_t count) {
    const DenseModel *dense = pass->dense;
    double *future = pass->scratch;
    for (size_t at = count; at-- > 0;) {
        double *row = pass->backward + at * dense->width;
        if (sum_row(future, dense->width) > MOST_BACKWARD)
            return false;
        for (size_t state = 0; state < dense->width; state += LANES)
            LANES_AT(row + state) = (LANES_AT(future + state) + TINY) * pass->scales[at];
        multiply(dense, row, dense->backward + matrix_offset(dense, symbols[at]), future);
        if (dense->model->emissions) {
            memcpy(pass->onward + at * dense->width, future, dense->width * sizeof(double));
            multiply_entries(future, dense->emissions + symbols[at] * dense->width, dense->width);
        }
    }
    return sum_row(future, dense->width) <= MOST_BACKWARD;
}

// Adds the outer products of `count` forward and backward rows; `count` is a constant.
KERNEL_PART void add_products(const DenseModel *dense, const double *forward, const double *backward,
                              double weight, double *sums, size_t count) {
    size_t width = dense->width;
    for (size_t state = 0; state < dense->states; state++, sums += width) {
        double factors[GROUP];
#pragma GCC unroll 4
        for (size_t row = 0; row < count; row++)
            factors[row] = weight * forward[row * width + state];
        for (size_t at = 0; at < width; at += LANES) {
            Lanes sum = LANES_AT(sums + at);
#pragma GCC unroll 4
            for (size_t row = 0; row < count; row++)
                sum += factors[row] * LANES_AT(backward + row * width + at);
            LANES_AT(sums + at) = sum;
        }
    }
}

KERNEL_PART void add_entries(double *sums, double weight, const double *a, const double *b, size_t width) {
    for (size_t at = 0; at < width; at += LANES)
        LANES_AT(sums + at) += weight * LANES_AT(a + at) * LANES_AT(b + at);
}

VECTORISED static void count_block(DensePass *pass, const Symbol *symbols, size_t count, double weight) {
    const DenseModel *dense = pass->dense;
    size_t width = dense->width;
    size_t at = 0;
    for (; dense->matrices == 1 && at + GROUP <= count; at += GROUP)
        add_products(dense, pass->forward + at * width, pass->backward + at * width, weight, pass->sums,
                     GROUP);
    for (; at < count; at++)
        add_products(dense, pass->forward + at * width, pass->backward + at * width, weight,
                     pass->sums + matrix_offset(dense, symbols[at]), 1);
    for (at = 0; dense->model->emissions && at < count; at++)
        add_entries(emission_sums(pass) + symbols[at] * width, weight, pass->forward + at * width,
                    pass->onward + at * width, width);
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
    memcpy(pass->forward, pass->checkpoints.items + number * width, width * sizeof(double));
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
    const double *row = walk->pass->forward + block_length(walk, walk->last_block) * dense->width;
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
            count_block(pass, symbols, block_length(walk, number), walk->weight);
    }
}

static void count_ends(const Walk *walk) {
    const DensePass *pass = walk->pass;
    const DenseModel *dense = pass->dense;
    double *ends = dense->model->emissions
                       ? emission_sums(pass) + walk->word.symbols[walk->moves] * dense->width
                       : end_sums(pass);
    add_entries(start_sums(pass), walk->weight, dense->start, pass->scratch, dense->width);
    add_multiple(ends, walk->weight, pass->scratch + dense->width, dense->width);
}

bool dense_expect(Context *context, DensePass *pass, Word word, double weight, double *logprob) {
    size_t moves = em_move_count(pass->dense->model, word);
    Walk walk = {pass, word, moves, moves / pass->block, weight};
    size_t size = sums_size(pass->dense);
    // A word of several blocks may be refused after some of them have been counted.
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
    else if (before)
        memcpy(pass->sums, before, size * sizeof(double));
    *logprob = walk.refused ? NAN : walk.logprob;
    return !context_failed(context);
}

void dense_collect(const DensePass *pass, double *counts) {
    const DenseModel *dense = pass->dense;
    const EmModel *model = dense->model;
    for (uint32_t start = 0; start < model->moves->start_count; start++)
        counts[model->first_start + start] += start_sums(pass)[model->moves->starts[start]];
    for (State state = 0; state < dense->states; state++) {
        FOR_EACH_ARC(arc, model->moves, state) {
            size_t cell = model->moves->symbols[arc] * matrix_size(dense) + state * dense->width +
                          model->moves->targets[arc];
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
