// The dense kernel at work: a few words advance side by side, and one that ends gives its place to the next.
// An entry of 0 cannot be told from one that underflowed, so a long word with such a zero is given up.
#include <string.h>

#include "runtime/base/simd.h"
#include "runtime/infer/kernels.h"

typedef struct {
    Word rest;
    int64_t exponent;
    bool at_risk; // Some entry was small enough for underflow to matter to it.
    Number *weight;
} Pass;

typedef struct {
    const DenseKernel *kernel;
    Pass passes[ROW_BATCH];
    size_t count;
    double *rows, *spare_rows; // One for each pass.
} Batch;

static double *row_of(const Batch *batch, size_t place) {
    return batch->rows + place * batch->kernel->stride;
}

static void join(Batch *batch, Word word, Number *weight) {
    for (size_t i = 0; i < word.length; i++)
        if (word.symbols[i] >= batch->kernel->symbol_count)
            return;
    memcpy(row_of(batch, batch->count), batch->kernel->starts, batch->kernel->stride * sizeof(double));
    batch->passes[batch->count++] = (Pass){word, .weight = weight};
}

static void leave(Batch *batch, size_t place) {
    batch->passes[place] = batch->passes[--batch->count];
    memmove(row_of(batch, place), row_of(batch, batch->count), batch->kernel->stride * sizeof(double));
}

static void multiply(const Batch *batch, size_t step) {
    const DenseKernel *kernel = batch->kernel;
    FullMatrix matrix = {kernel->matrices, kernel->height, kernel->stride};
    if (kernel->emissions && batch->count == ROW_BATCH) {
        kernel->multiply.batch(batch->rows, &matrix, batch->spare_rows);
        return;
    }
    for (size_t place = 0; place < batch->count; place++) {
        Symbol symbol = kernel->emissions ? 0 : batch->passes[place].rest.symbols[step];
        matrix.entries = kernel->matrices + symbol * matrix.height * matrix.width;
        kernel->multiply.one(row_of(batch, place), &matrix, batch->spare_rows + place * matrix.width);
    }
}

VECTORISED static void advance(Batch *batch, size_t steps) {
    const double *emissions = batch->kernel->emissions;
    size_t stride = batch->kernel->stride;
    size_t count = batch->count;
    for (size_t step = 0; step < steps; step++) {
        double *rows = batch->rows;
        for (size_t place = 0; emissions && place < count; place++) {
            const double *factors = emissions + batch->passes[place].rest.symbols[step] * stride;
#pragma GCC unroll 4
            for (size_t i = 0; i < stride; i += LANES)
                LANES_AT(rows + place * stride + i) *= LANES_AT(factors + i);
        }
        multiply(batch, step);
        batch->rows = batch->spare_rows;
        batch->spare_rows = rows;
    }
}

// Keeps the row in range. False if the word is given up.
VECTORISED static bool rescale(const DenseKernel *kernel, Pass *pass, double *row) {
    size_t height = kernel->height;
    Lanes squares = {0};
    LaneFlags small = {0};
    for (size_t i = 0; i < height; i += LANES) {
        Lanes sizes = (Lanes)((LaneFlags)LANES_AT(row + i) & INT64_MAX);
        small |= sizes < LANES_AT(kernel->floors + i);
        squares += sizes * sizes;
    }
    pass->at_risk |= (small[0] | small[1] | small[2] | small[3]) != 0;
    double size = (squares[0] + squares[2]) + (squares[1] + squares[3]);
    if (!isfinite(size) || (pass->at_risk && pass->exponent < DBL_MIN_EXP))
        return false;
    if (needs_rescaling(size)) {
        int shift = ilogb(size) / 2;
        double factor = ldexp(1, -shift);
        for (size_t i = 0; i < height; i += LANES)
            LANES_AT(row + i) *= factor;
        pass->exponent += shift;
    }
    return true;
}

static void conclude(const DenseKernel *kernel, const Pass *pass, const double *row) {
    double total = dot_product(row, kernel->finals, kernel->stride);
    Number weight = number_wide(total, pass->exponent);
    if ((!pass->at_risk && fabs(total) >= SAFE_ENTRY && isfinite(total)) ||
        (kernel->is_stochastic && number_to_double(weight) >= SAFE_RESULT))
        *pass->weight = weight;
}

// Goes on until a word ends, or the rows must be looked at.
static void run_batch(Batch *batch) {
    size_t steps = batch->kernel->safe_steps;
    for (size_t place = 0; place < batch->count; place++)
        steps = batch->passes[place].rest.length < steps ? batch->passes[place].rest.length : steps;
    advance(batch, steps);
    for (size_t place = batch->count; place-- > 0;) {
        Pass *pass = &batch->passes[place];
        bool is_sound = steps == 0 || rescale(batch->kernel, pass, row_of(batch, place));
        pass->rest.length -= steps;
        if (pass->rest.length > 0)
            pass->rest.symbols += steps;
        else if (is_sound)
            conclude(batch->kernel, pass, row_of(batch, place));
        if (!is_sound || pass->rest.length == 0)
            leave(batch, place);
    }
}

bool dense_weights(Context *context, const DenseKernel *kernel, const Sample *sample, size_t first,
                   size_t end, Number *weights) {
    size_t room = ROW_BATCH * kernel->stride;
    SCOPED_MEMORY double *memory = ALLOCATE(context, 2 * room + LINE_OF_DOUBLES, double);
    if (memory == NULL)
        return false;
    Batch batch = {kernel, .rows = start_of_cache_line(memory),
                   .spare_rows = start_of_cache_line(memory) + room};
    for (size_t row = first; row < end || batch.count > 0;) {
        for (; row < end && batch.count < ROW_BATCH; row++)
            join(&batch, sample_word(sample, row), &weights[row]);
        run_batch(&batch);
        if (!keep_going(context))
            return false;
    }
    return true;
}
