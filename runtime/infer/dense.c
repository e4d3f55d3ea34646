#include "runtime/infer/dense.h"

#include <string.h>

// A row is rescaled when the sizes of its entries add up to something outside these. They are far enough
// apart for that to be rare.
static const double MIN_ROW_SIZE = DENSE_UNIT * 0x1p-200;
static const double MAX_ROW_SIZE = DENSE_UNIT * 0x1p20;

// A dropped entry costs a stochastic model at most DENSE_TINY / DENSE_UNIT, which is 2^-100 of this.
static const double MIN_TRUSTED_PROBABILITY = 0x1p-900;

static void fill_state(DenseModel *dense, State state) {
    const Lattice *lattice = dense->lattice;
    const Automaton *graph = lattice->graph;
    FOR_EACH_ARC(arc, graph, state) {
        double weight = lattice->arc_weights.doubles[arc];
        State other = graph->targets[arc];
        dense->matrices[dense_cell(dense, graph->symbols[arc], state, other)] = weight;
        if (dense->transposes)
            dense->transposes[dense_cell(dense, graph->symbols[arc], other, state)] = weight;
    }
    dense->finals[state] = number_to_double(lattice_final_weight(lattice, state, 1, false));
    dense->floors[state] = DENSE_TINY;
    if (lattice->emissions)
        FOR_EACH_ARC(arc, lattice->emissions, state)
            dense->emissions[lattice->emissions->symbols[arc] * dense->width + state] =
                lattice->emission_weights.doubles[arc];
}

bool dense_model_build(Context *context, const Lattice *lattice, bool with_transposes, DenseModel *dense) {
    const Automaton *graph = lattice->graph;
    size_t width = padded_to(graph->state_count, LANES);
    *dense = (DenseModel){lattice, matrix_products(MAX_LANES), width, machine_symbol_count(&graph->machine)};
    size_t cells = dense->matrix_count * width * width;
    dense->size = cells + ((lattice->emissions ? lattice_symbol_count(lattice) : 0) + (size_t)3) * width;
    dense->matrices = ALLOCATE_ALIGNED(context, dense->size, double);
    dense->transposes = with_transposes ? ALLOCATE_ALIGNED(context, cells, double) : NULL;
    if (!dense->matrices || (with_transposes && !dense->transposes))
        return false;
    dense->emissions = lattice->emissions ? dense->matrices + cells : NULL;
    dense->floors = dense->matrices + dense->size - width;
    dense->finals = dense->floors - width;
    dense->starts = dense->finals - width;
    for (uint32_t start = 0; start < graph->start_count; start++)
        dense->starts[graph->starts[start]] = lattice->start_weights.doubles[start] * DENSE_UNIT;
    for (State state = 0; state < graph->state_count && !is_abandoned(); state++)
        fill_state(dense, state);
    return keep_going(context);
}

void dense_model_clear(DenseModel *dense) {
    release_aligned(dense->matrices);
    release_aligned(dense->transposes);
    *dense = (DenseModel){0};
}

// Drops the tiny entries, and keeps the row in range. Gives what it was multiplied by.
KERNEL_PART double settle_row(size_t width, const double *floors, double *row, DenseWord *word) {
    Lanes sizes = {0};
    LaneFlags dropped = word->dropped;
    FOR_EACH_VECTOR(at, width) {
        LaneFlags entries = (LaneFlags)LANES_AT(row + at);
        Lanes size = (Lanes)(entries & INT64_MAX);
        LaneFlags is_tiny = size < LANES_AT(floors + at);
        LANES_AT(row + at) = (Lanes)(entries & ~is_tiny);
        dropped |= is_tiny;
        sizes += size;
    }
    word->dropped = dropped;
    double size = sum_lanes(&sizes);
    if (__builtin_expect(size >= MIN_ROW_SIZE && size <= MAX_ROW_SIZE, true) || size < DENSE_TINY ||
        !isfinite(size))
        return 1;
    int shift = ilogb(size) - ilogb(DENSE_UNIT);
    double scale = ldexp(1, -shift);
    word->exponent += shift;
    FOR_EACH_VECTOR(at, width)
        LANES_AT(row + at) *= scale;
    return scale;
}

KERNEL_PART void advance_rows(size_t width, size_t count, const DenseModel *model, DenseBatch *batch,
                              size_t steps) {
    const DenseModel dense = *model;
    double *rows = batch->rows;
    double *next = batch->scales ? rows + width : batch->spare_rows;
    bool shares_matrix = dense.emissions && count == ROW_BATCH;
    for (size_t step = 0; step < steps && !is_abandoned(); step++) {
        for (size_t place = 0; place < count; place++) {
            Symbol symbol = *batch->words[place].symbols++;
            double *row = rows + place * width;
            if (dense.emissions)
                FOR_EACH_VECTOR(at, width)
                    LANES_AT(row + at) *= LANES_AT(dense.emissions + symbol * width + at);
            if (!shares_matrix)
                multiply_row(dense.products, row,
                             dense.matrices + (dense.emissions ? 0 : symbol * width * width), width,
                             next + place * width);
        }
        if (shares_matrix)
            dense.products->batch(rows, dense.matrices, width, next);
        double scale = 1;
        for (size_t place = 0; place < count; place++)
            scale = settle_row(width, dense.floors, next + place * width, &batch->words[place]);
        if (batch->scales)
            batch->scales[step] = scale;
        double *spare = batch->scales ? next + width : rows;
        rows = next;
        next = spare;
    }
    batch->rows = rows;
    batch->spare_rows = next;
}

VECTORISED static void advance(const DenseModel *dense, DenseBatch *batch, size_t steps) {
    if (batch->count == 1)
        WITH_WIDTH(dense->width, advance_rows, 1, dense, batch, steps);
    else
        WITH_WIDTH(dense->width, advance_rows, batch->count, dense, batch, steps);
}

void dense_advance(const DenseModel *dense, DenseBatch *batch, size_t steps) {
    advance(dense, batch, steps);
}

bool dense_scoring_pays(const Lattice *lattice, size_t symbols_to_score) {
    // About how many entries of a full matrix take as long as one arc of the trellis.
    const double entries_per_arc = 12;
    const Automaton *graph = lattice->graph;
    double width = (double)padded_to(graph->state_count, LANES);
    double matrices = machine_symbol_count(&graph->machine);
    double entries = width * width * matrices;
    double table = entries + (lattice->emissions ? width * lattice_symbol_count(lattice) : 0);
    return table <= MAX_DENSE_ENTRIES && table * matrices < (double)symbols_to_score * graph->arc_count &&
           entries <= entries_per_arc * (graph->arc_count + 2.0 * graph->state_count);
}

// Whether a word that ends with this total would have its weight right, which is then set.
static bool is_trusted(const DenseModel *dense, const DenseWord *word, double total, Number *weight) {
    *weight = number_wide(total, word->exponent - ilogb(DENSE_UNIT));
    if (isfinite(total) && fabs(total) >= DENSE_TINY && !any_lane(&word->dropped))
        return true;
    return dense->lattice->graph->machine.is_stochastic &&
           number_to_double(*weight) >= MIN_TRUSTED_PROBABILITY;
}

typedef struct {
    DenseBatch batch;
    size_t left[ROW_BATCH]; // How many symbols.
    Number *weights[ROW_BATCH];
} ScoredBatch;

// An HMM that stops does so where it emitted its last symbol, which therefore takes no whole step.
static bool ends_by_emitting(const DenseModel *dense) {
    return dense->emissions && !lattice_moves_last(dense->lattice);
}

static double finish_row(const DenseModel *dense, double *row, const DenseWord *word) {
    for (size_t state = 0; ends_by_emitting(dense) && state < dense->width; state++)
        row[state] *= dense->emissions[*word->symbols * dense->width + state];
    return dot_product(row, dense->finals, dense->width);
}

static void join(const DenseModel *dense, ScoredBatch *scored, Word word, Number *weight) {
    if (word.length < ends_by_emitting(dense))
        return;
    uint32_t known = lattice_symbol_count(dense->lattice);
    for (size_t i = 0; i < word.length; i++)
        if (word.symbols[i] >= known)
            return;
    size_t place = scored->batch.count++;
    memcpy(scored->batch.rows + place * dense->width, dense->starts, dense->width * sizeof(double));
    scored->batch.words[place] = (DenseWord){word.symbols};
    scored->left[place] = word.length - ends_by_emitting(dense);
    scored->weights[place] = weight;
}

// Goes on until a word ends, and so frees its place for the next. A long word is looked at now and then, to
// give it up as soon as no ending could save it.
static void run_batch(const DenseModel *dense, ScoredBatch *scored) {
    enum { STEPS_BETWEEN_LOOKS = 256 };
    DenseBatch *batch = &scored->batch;
    size_t steps = STEPS_BETWEEN_LOOKS;
    for (size_t place = 0; place < batch->count; place++)
        steps = scored->left[place] < steps ? scored->left[place] : steps;
    advance(dense, batch, steps);
    for (size_t place = batch->count; place-- > 0;) {
        double *row = batch->rows + place * dense->width;
        const DenseWord *word = &batch->words[place];
        Number weight = {0};
        scored->left[place] -= steps;
        if (scored->left[place] > 0 &&
            (steps < STEPS_BETWEEN_LOOKS || is_trusted(dense, word, MAX_ROW_SIZE, &weight)))
            continue;
        if (scored->left[place] == 0 && is_trusted(dense, word, finish_row(dense, row, word), &weight))
            *scored->weights[place] = weight;
        size_t last = --batch->count;
        memmove(row, batch->rows + last * dense->width, dense->width * sizeof(double));
        batch->words[place] = batch->words[last];
        scored->left[place] = scored->left[last];
        scored->weights[place] = scored->weights[last];
    }
}

bool dense_weights(Context *context, const DenseModel *dense, const Sample *sample, size_t first, size_t end,
                   Number *weights) {
    double *memory = ALLOCATE_ALIGNED(context, 2 * ROW_BATCH * dense->width, double);
    if (memory == NULL)
        return false;
    ScoredBatch scored = {{.rows = memory, .spare_rows = memory + ROW_BATCH * dense->width}};
    for (size_t row = first; (row < end || scored.batch.count > 0) && alarm_current() == ALARM_NONE;) {
        for (; row < end && scored.batch.count < ROW_BATCH; row++)
            join(dense, &scored, sample_word(sample, row), &weights[row]);
        run_batch(dense, &scored);
    }
    release_aligned(memory);
    return keep_going(context);
}

bool dense_prefix_weights(const DenseModel *dense, Word word, double *rows, Number *weights) {
    DenseBatch batch = {{{word.symbols}}, 1, rows, rows + dense->width};
    memcpy(rows, dense->starts, dense->width * sizeof *rows);
    for (size_t i = 0; i < word.length; i++) {
        if (word.symbols[i] >= lattice_symbol_count(dense->lattice))
            return false;
        double total = 0;
        if (ends_by_emitting(dense))
            total = dot_product(batch.rows, dense->emissions + word.symbols[i] * dense->width, dense->width);
        DenseWord before = batch.words[0];
        if (i + ends_by_emitting(dense) < word.length)
            advance(dense, &batch, 1);
        for (size_t state = 0; !ends_by_emitting(dense) && state < dense->width; state++)
            total += batch.rows[state];
        if (!is_trusted(dense, ends_by_emitting(dense) ? &before : batch.words, total, &weights[i]))
            return false;
    }
    return word.length > 0 &&
           is_trusted(dense, batch.words, finish_row(dense, batch.rows, batch.words), &weights[word.length]);
}
