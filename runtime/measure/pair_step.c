// For one state of A and one symbol, the rows of X that its arcs lead to are summed; B's arcs for that symbol
// then gather from the sum. BAND states of A go together. Their sums lie in a band, a column after another,
// so that each of B's arcs moves whole vectors.
#include "runtime/measure/pair_step.h"

#include <string.h>

#include "runtime/base/parallel.h"
#include "runtime/base/simd/lanes.h"

enum { BAND = 2 * LANES, AHEAD = 6 * BAND, PAIRS_IN_TASK = 1 << 18, MAX_TASKS = 16 };

void pair_step_clear(PairStep *step) {
    RELEASE_ALL(step->b_arcs, step->symbol_starts);
    release_aligned(step->scratch);
}

bool pair_step_prepare(Context *context, PairStep *step) {
    const Automaton *b = step->b;
    size_t tasks = 1 + (size_t)step->a->state_count * b->state_count / PAIRS_IN_TASK;
    step->task_count = tasks < MAX_TASKS ? tasks : MAX_TASKS;
    uint32_t *starts = step->symbol_starts =
        ALLOCATE(context, machine_symbol_count(&b->machine) + (size_t)2, uint32_t);
    step->b_arcs = ALLOCATE(context, b->arc_count, FloatArc);
    step->scratch =
        ALLOCATE_ALIGNED(context, size_product(step->task_count * 2 * b->state_count, BAND), double);
    if (!starts || !step->b_arcs || !step->scratch)
        return false;
    for (uint32_t arc = 0; arc < b->arc_count; arc++)
        starts[b->symbols[arc] + 2]++;
    for (Symbol symbol = 0; symbol < machine_symbol_count(&b->machine); symbol++)
        starts[symbol + 2] += starts[symbol + 1];
    for (State state = 0; state < b->state_count; state++)
        FOR_EACH_ARC(arc, b, state)
            step->b_arcs[starts[b->symbols[arc] + 1]++] =
                (FloatArc){state, b->targets[arc], b->weights.doubles[arc]};
    return true;
}

// Fills LANES lanes of the band, each from the arcs of one range. Their rows are read side by side, since
// memory serves several streams faster than one.
VECTORISED static void sum_rows(const Automaton *a, const ArcRange *ranges, const double *matrix,
                                size_t width, double *band) {
    const double *weights = a->weights.doubles;
    const State *targets = a->targets;
    size_t column = 0;
    for (; column + BAND <= width; column += BAND) {
        Lanes low[LANES];
        Lanes high[LANES];
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            low[lane] = high[lane] = (Lanes){0};
            for (size_t arc = ranges[lane].begin; arc < ranges[lane].end; arc++) {
                const double *entries = matrix + targets[arc] * width + column;
                __builtin_prefetch(entries + AHEAD);
                low[lane] += weights[arc] * LANES_AT(entries);
                high[lane] += weights[arc] * LANES_AT(entries + LANES);
            }
        }
        store_transposed(low, band + column * BAND, BAND);
        store_transposed(high, band + (column + LANES) * BAND, BAND);
    }
    for (; column < width; column++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            double sum = 0;
            for (size_t arc = ranges[lane].begin; arc < ranges[lane].end; arc++)
                sum += weights[arc] * matrix[targets[arc] * width + column];
            band[column * BAND + lane] = sum;
        }
    }
}

VECTORISED static void gather(const FloatArc *arc, const FloatArc *end, const double *band, double *result) {
    while (arc < end) {
        State source = arc->source;
        double *sums = result + (size_t)source * BAND;
        Lanes low = LANES_AT(sums);
        Lanes high = LANES_AT(sums + LANES);
        for (; arc < end && arc->source == source; arc++) {
            low += arc->weight * LANES_AT(band + (size_t)arc->target * BAND);
            high += arc->weight * LANES_AT(band + (size_t)arc->target * BAND + LANES);
        }
        LANES_AT(sums) = low;
        LANES_AT(sums + LANES) = high;
    }
}

VECTORISED static void write_rows(const double *band, size_t height, size_t width, double *rows) {
    size_t column = 0;
    for (; height == BAND && column + LANES <= width; column += LANES) {
        for (size_t lane = 0; lane < BAND; lane += LANES) {
            const double *first = band + column * BAND + lane;
            Lanes square[LANES] = {LANES_AT(first), LANES_AT(first + BAND), LANES_AT(first + 2 * BAND),
                                   LANES_AT(first + 3 * BAND)};
            store_transposed(square, rows + lane * width + column, width);
        }
    }
    for (; column < width; column++)
        for (size_t lane = 0; lane < height; lane++)
            rows[lane * width + column] = band[column * BAND + lane];
}

typedef struct {
    const PairStep *step;
    const double *matrix;
    double *product;
} Application;

static void multiply_band(const Application *application, State first, double *band, double *result) {
    const PairStep *step = application->step;
    size_t width = step->b->state_count;
    size_t height = step->a->state_count - first < BAND ? step->a->state_count - first : BAND;
    memset(result, 0, width * BAND * sizeof(double));
    for (Symbol symbol = 0; symbol < machine_symbol_count(&step->a->machine); symbol++) {
        const uint32_t *starts = step->symbol_starts + symbol;
        ArcRange ranges[BAND] = {0};
        size_t arc_count = 0;
        for (size_t lane = 0; lane < height && starts[0] < starts[1]; lane++) {
            ranges[lane] = automaton_arcs_for(step->a, first + (State)lane, symbol);
            arc_count += ranges[lane].end - ranges[lane].begin;
        }
        if (arc_count == 0)
            continue;
        for (size_t lane = 0; lane < BAND; lane += LANES)
            sum_rows(step->a, ranges + lane, application->matrix, width, band + lane);
        gather(step->b_arcs + starts[0], step->b_arcs + starts[1], band, result);
    }
    write_rows(result, height, width, application->product + first * width);
}

static bool multiply_bands(Context *context, size_t task, void *data) {
    const PairStep *step = ((const Application *)data)->step;
    size_t band_size = (size_t)step->b->state_count * BAND;
    double *band = step->scratch + 2 * task * band_size;
    for (size_t first = task * BAND; first < step->a->state_count; first += step->task_count * BAND) {
        multiply_band(data, (State)first, band, band + band_size);
        if (!keep_going(context))
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the tasks write the product.
bool pair_step_apply(Context *context, void *data, const double *matrix, double *product) {
    Application application = {data, matrix, product};
    return parallel_for(context, application.step->task_count, multiply_bands, &application);
}
