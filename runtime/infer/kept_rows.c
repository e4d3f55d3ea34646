// The rows that a trellis keeps: returning to one, and following a path back through them.

#include "runtime/infer/trellis.h"

static size_t stored_key_width(const Trellis *trellis) {
    return trellis->lattice.graph ? 0 : trellis->stepper.machine->key_width;
}

static inline bool copy_cells(const Trellis *trellis, TrellisCells *to, const TrellisCells *from, KeptRow row,
                              bool with_weights) {
    Context *context = trellis->stepper.context;
    size_t width = stored_key_width(trellis);
    if (!vector_reserve(context, &to->cells, row.count) ||
        !vector_reserve(context, &to->weights, with_weights ? row.count : 0))
        return false;
    TrellisCell *cells = to->cells.items;
    Number *weights = to->weights.items;
    for (size_t place = 0, at = to->cells.count; place < row.count; place++, at++) {
        cells[at] = from->cells.items[row.begin + place];
        if (with_weights)
            weights[at] = number_copy(from->weights.items[row.begin + place]);
    }
    to->cells.count += row.count;
    to->weights.count += with_weights ? row.count : 0;
    return width * row.count == 0 ||
           index_vector_append(context, &to->keys, from->keys.items + row.begin * width, row.count * width);
}

bool trellis_keep_row(Trellis *trellis) {
    KeptRow row = {trellis->kept.cells.count, trellis->row.cells.count, trellis->divisor};
    return copy_cells(trellis, &trellis->kept, &trellis->row, (KeptRow){0, row.count},
                      trellis->keep != KEEP_PATHS) &&
           vector_push(trellis->stepper.context, &trellis->kept_rows, row);
}

bool trellis_resume(Trellis *trellis, size_t row) {
    truncate_cells(&trellis->row, 0, 0, trellis->stepper.exact);
    trellis->divisor = trellis->kept_rows.items[row].divisor;
    trellis->row_count = row + 1;
    return copy_cells(trellis, &trellis->row, &trellis->kept, trellis->kept_rows.items[row], true);
}

void trellis_truncate(Trellis *trellis, size_t row_count) {
    if (row_count >= trellis->kept_rows.count)
        return;
    size_t count = trellis->kept_rows.items[row_count].begin;
    truncate_cells(&trellis->kept, count, count * stored_key_width(trellis), trellis->stepper.exact);
    trellis->kept_rows.count = row_count;
}

static void reverse_items(IndexVector *vector, size_t width) {
    for (size_t low = 0, high = vector->count; low + width < high; low += width, high -= width)
        for (size_t i = 0; i < width; i++) {
            uint32_t item = vector->items[low + i];
            vector->items[low + i] = vector->items[high - width + i];
            vector->items[high - width + i] = item;
        }
}

bool trellis_trace(const Trellis *trellis, Word word, uint32_t place, IndexVector *keys, IndexVector *symbols,
                   bool *is_tied) {
    Context *context = trellis->stepper.context;
    const Machine *machine = trellis->stepper.machine;
    for (size_t row = trellis->kept_rows.count - 1 - (trellis->row.cells.count == 0);;) {
        size_t at = trellis->kept_rows.items[row].begin + place;
        const TrellisCell *cell = &trellis->kept.cells.items[at];
        const State *key =
            trellis->lattice.graph ? &cell->state : trellis->kept.keys.items + at * machine->key_width;
        if (!index_vector_append(context, keys, key, machine->key_width))
            return false;
        *is_tied |= cell->is_tied;
        if (row == 0 && !cell->by_epsilon)
            break;
        row -= !cell->by_epsilon;
        if (!vector_push(context, symbols,
                         cell->by_epsilon ? EPSILON : machine_known_symbol(machine, word.symbols[row])))
            return false;
        place = cell->parent;
    }
    reverse_items(keys, machine->key_width);
    reverse_items(symbols, 1);
    return true;
}
