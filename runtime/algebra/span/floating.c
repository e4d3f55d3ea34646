// Learned weights of 1e-200 are common, and in doubles the product of two vanishes. So the entries are
// Numbers.

#include "runtime/algebra/span/floating.h"

#include "runtime/algebra/span/echelon.h"
#include "runtime/algebra/subsets.h"
#include "runtime/algebra/weight_classes.h"

// Well below WORD_TOLERANCE, so that a word is passed over only if it adds nothing that would show there.
static const double SEARCH_TOLERANCE = 1e-11;

enum { WORD_BITS = 64 };

static inline Number size_of(Number value) {
    value.mantissa = fabs(value.mantissa);
    return value;
}

static inline Number times(Number a, Number b) {
    number_scale(&a, b);
    return a;
}

static inline bool exceeds(Number a, Number b) {
    return number_is_double(a) && number_is_double(b) ? a.mantissa > b.mantissa : number_compare(a, b) > 0;
}

// Some of the entries. The first is the largest, and is 1.
typedef struct {
    size_t begin, end;
} Extent;

typedef struct {
    Number sum, magnitude;
} Cell;

typedef struct {
    const Automaton *model;
    double tolerance;
    Witness *witness; // Optional.

    IndexVector columns;
    VECTOR(Number) values;
    VECTOR(Extent) rows;    // Each is 0 at the pivots of those before it.
    VECTOR(Extent) sources; // What is extended for each row: the word's own vector if a witness is wanted.
    Trail trail;
    uint32_t *row_of;
    Subsets subsets;

    // The vector at hand, and a bit for each row whose pivot is among its columns.
    Cell *cells;
    IndexVector used;
    uint64_t *pending;
    size_t pending_count;
    uint32_t lowest_pending;
} FloatSpan;

DEFINE_CLEANUP(FloatSpan, span) {
    RELEASE_ALL(span->columns.items, span->values.items, span->rows.items, span->sources.items,
                span->trail.items, span->row_of, span->cells, span->used.items, span->pending);
    subsets_clear(&span->subsets);
}

static void use_column(FloatSpan *span, uint32_t column) {
    span->used.items[span->used.count++] = column;
    uint32_t row = span->row_of[column];
    if (row == NO_INDEX)
        return;
    span->pending[row / WORD_BITS] |= (uint64_t)1 << (row % WORD_BITS);
    if (span->pending_count++ == 0 || row < span->lowest_pending)
        span->lowest_pending = row;
}

static inline void add_term(Cell *cell, Number term) {
    if (number_is_zero(cell->sum))
        cell->sum = term;
    else
        number_increase(&cell->sum, term);
    if (number_is_zero(cell->magnitude))
        cell->magnitude = size_of(term);
    else
        number_increase(&cell->magnitude, size_of(term));
}

static inline void add_to_column(FloatSpan *span, uint32_t column, Number term) {
    if (number_is_zero(span->cells[column].magnitude))
        use_column(span, column);
    add_term(&span->cells[column], term);
}

static void add_tail(FloatSpan *span, Extent row, Number factor) {
    for (size_t entry = row.begin + 1; entry < row.end; entry++)
        add_to_column(span, span->columns.items[entry], times(factor, span->values.items[entry]));
}

static bool is_significant(Cell cell, double tolerance) {
    return !number_is_zero(cell.sum) &&
           exceeds(size_of(cell.sum), times(number_float(tolerance), cell.magnitude));
}

// A row can only bring in the pivots of later ones, so one pass is enough.
static void eliminate(FloatSpan *span) {
    for (uint32_t word = span->lowest_pending / WORD_BITS; span->pending_count > 0; word++) {
        while (span->pending[word] != 0) {
            Extent row = span->rows.items[word * WORD_BITS + (uint32_t)__builtin_ctzll(span->pending[word])];
            span->pending[word] &= span->pending[word] - 1;
            Cell *pivot = &span->cells[span->columns.items[row.begin]];
            if (is_significant(*pivot, span->tolerance))
                add_tail(span, row, number_negate(pivot->sum));
            pivot->sum = number_float(0);
            span->pending_count--;
        }
    }
}

static bool append_entry(Context *context, FloatSpan *span, uint32_t column, Number value) {
    return vector_push(context, &span->columns, column) && vector_push(context, &span->values, value);
}

static bool append_vector(Context *context, FloatSpan *span, double tolerance) {
    for (size_t i = 0; i < span->used.count; i++) {
        Cell cell = span->cells[span->used.items[i]];
        if (is_significant(cell, tolerance) && !append_entry(context, span, span->used.items[i], cell.sum))
            return false;
    }
    return keep_going(context);
}

// Appends the vector at hand to the entries, scaled so that its largest comes first and is 1.
static bool store_vector(Context *context, FloatSpan *span, double tolerance, Extent *extent) {
    size_t begin = span->columns.count;
    if (!append_vector(context, span, tolerance))
        return false;
    *extent = (Extent){begin, span->columns.count};
    Number *values = span->values.items;
    size_t largest = begin;
    for (size_t entry = begin; entry < extent->end; entry++)
        largest = exceeds(size_of(values[entry]), size_of(values[largest])) ? entry : largest;
    if (begin == extent->end)
        return true;
    Number pivot = values[largest];
    uint32_t column = span->columns.items[largest];
    values[largest] = values[begin];
    span->columns.items[largest] = span->columns.items[begin];
    values[begin] = pivot;
    span->columns.items[begin] = column;
    for (size_t entry = begin; entry < extent->end; entry++)
        values[entry] = number_divide(values[entry], pivot);
    return true;
}

static void drop_vector(FloatSpan *span) {
    while (span->used.count > 0)
        span->cells[span->used.items[--span->used.count]] = (Cell){0};
}

// The magnitude counts both sides of a difference, hence the half.
static bool has_weight(const FloatSpan *span, Extent vector) {
    Cell weight = {0};
    for (size_t entry = vector.begin; entry < vector.end; entry++)
        add_term(&weight,
                 times(span->values.items[entry], final_weight(span->model, span->columns.items[entry])));
    return is_significant(weight, WORD_TOLERANCE / 2);
}

static bool consider(Context *context, FloatSpan *span, TrailStep word) {
    size_t entry_count = span->columns.count;
    Extent own = {0};
    Extent row = {0};
    if (span->witness && !store_vector(context, span, WEIGHT_TOLERANCE, &own))
        return false;
    if (span->witness && has_weight(span, own))
        return witness_spell(context, span->witness, &span->trail, word);
    eliminate(span);
    if (!store_vector(context, span, span->tolerance, &row))
        return false;
    drop_vector(span);
    if (row.begin == row.end) {
        span->columns.count = span->values.count = entry_count;
        return true;
    }
    span->row_of[span->columns.items[row.begin]] = (uint32_t)span->rows.count;
    return check_basis_size(context, span->rows.count + 1, row.end, span->model->state_count) &&
           vector_push(context, &span->rows, row) && vector_push(context, &span->trail, word) &&
           vector_push(context, &span->sources, span->witness ? own : row);
}

static void load_successor(FloatSpan *span, Extent source, Symbol symbol) {
    const Automaton *model = span->model;
    for (size_t entry = source.begin; entry < source.end; entry++) {
        ArcRange arcs = automaton_arcs_for(model, span->columns.items[entry], symbol);
        for (uint32_t arc = arcs.begin; arc < arcs.end; arc++)
            add_to_column(span, model->targets[arc],
                          times(span->values.items[entry], arc_weight(model, arc)));
    }
}

static bool is_finished(const FloatSpan *span) {
    return span->witness ? span->witness->found : span->rows.count == span->model->state_count;
}

static bool search(Context *context, FloatSpan *span) {
    const Automaton *model = span->model;
    span->row_of = indices_filled(context, model->state_count, NO_INDEX);
    span->cells = ALLOCATE(context, model->state_count, Cell);
    span->pending = ALLOCATE(context, model->state_count / WORD_BITS + 1, uint64_t);
    if (!span->row_of || !span->cells || !span->pending ||
        !vector_reserve(context, &span->used, model->state_count) ||
        !subsets_prepare(context, &span->subsets, model))
        return false;
    for (uint32_t start = 0; start < model->start_count; start++)
        add_to_column(span, model->starts[start], start_weight(model, start));
    bool going = consider(context, span, EMPTY_TRAIL);
    for (uint32_t next = 0; going && next < span->rows.count && !is_finished(span); next++) {
        Extent source = span->sources.items[next];
        going = subsets_step(context, &span->subsets,
                             (StateSet){span->columns.items + source.begin, source.end - source.begin});
        for (size_t i = 0; going && i < span->subsets.symbols.count && !is_finished(span); i++) {
            load_successor(span, source, span->subsets.symbols.items[i]);
            going = consider(context, span, (TrailStep){next, span->subsets.symbols.items[i]});
        }
        progress(context, "independent words: %zu of at most %u", span->rows.count, model->state_count);
    }
    return going;
}

bool float_first_nonzero_word(Context *context, const Automaton *model, Witness *witness) {
    SCOPED(FloatSpan) span = {model, SEARCH_TOLERANCE, witness};
    return search(context, &span);
}

static bool clear_later_pivots(Context *context, FloatSpan *span) {
    for (size_t i = span->rows.count; i-- > 0;) {
        Extent *row = &span->rows.items[i];
        size_t begin = span->columns.count;
        add_tail(span, *row, number_float(1));
        eliminate(span);
        if (!append_entry(context, span, span->columns.items[row->begin], number_float(1)) ||
            !append_vector(context, span, span->tolerance))
            return false;
        drop_vector(span);
        *row = (Extent){begin, span->columns.count};
    }
    return true;
}

static bool take_basis(Context *context, const FloatSpan *span, Echelon *basis) {
    size_t count = 0;
    for (size_t i = 0; i < span->rows.count; i++)
        count += span->rows.items[i].end - span->rows.items[i].begin;
    basis->values = numbers_create(context, count);
    bool going = basis->values && vector_push(context, &basis->starts, 0);
    for (uint32_t column = 0; going && column < span->model->state_count; column++) {
        if (span->row_of[column] == NO_INDEX)
            continue;
        Extent row = span->rows.items[span->row_of[column]];
        for (size_t entry = row.begin; entry < row.end; entry++)
            basis->values[basis->columns.count + entry - row.begin] = span->values.items[entry];
        going = index_vector_append(context, &basis->columns, span->columns.items + row.begin,
                                    row.end - row.begin) &&
                vector_push(context, &basis->starts, basis->columns.count);
    }
    return going;
}

Automaton *float_forward_reduce(Context *context, const Automaton *model, double tolerance, bool keeps_sums) {
    SCOPED(FloatSpan) span = {model, tolerance};
    SCOPED(Echelon) basis = {0};
    if (!search(context, &span))
        return NULL;
    if (span.rows.count == model->state_count)
        return automaton_retain(model);
    if (!clear_later_pivots(context, &span) || !take_basis(context, &span, &basis))
        return NULL;
    return echelon_project(context, &basis, model, keeps_sums);
}
