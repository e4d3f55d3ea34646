// Tables as aligned columns. Each cell is written twice, once to measure it, so that no copy of the table is
// kept.
#include "lang/show/printer.h"
#include "lang/value/collections.h"
#include "runtime/base/unicode.h"

// On a terminal, a longer table shows only this many rows from each end.
enum { TERMINAL_ROWS = 60, END_ROWS = 20 };

// Row 0 of a grid is the header, and column 0 has the names of the rows.
typedef struct {
    Printer cell_printer;
    const Table *table;
    size_t columns;
    size_t *widths;
    bool *is_text;
    bool skips_middle;
} Grid;

// Text stands bare, unless that would hide something.
static bool write_label(Printer *printer, const char *text) {
    size_t length = strlen(text);
    if (!print_quoted(printer, text, length))
        return false;
    Text *out = printer->out;
    bool is_plain = length > 0 && text[0] != ' ' && text[length - 1] != ' ' && out->length == length + 2 &&
                    memcmp(out->bytes + 1, text, length) == 0;
    if (is_plain) {
        text_truncate(out, 0);
        text_append(out, text);
    }
    return true;
}

static bool write_cell(Grid *grid, size_t row, size_t column) {
    Printer *printer = &grid->cell_printer;
    const Table *table = grid->table;
    text_truncate(printer->out, 0);
    bool written = true;
    if (row > 0 && column > 0) {
        Value value = table_cell(table, row - 1, column - 1);
        grid->is_text[column] |= is_text(value);
        if (!is_nil(value) || !printer->hides_nil)
            written = is_text(value) ? write_label(printer, value.string->text) : print_item(printer, value);
    } else if (column > 0) {
        written = write_label(printer, names_text(table->columns, (uint32_t)column - 1));
    } else if (row > 0 && table->rows) {
        written = write_label(printer, names_text(table->rows, (uint32_t)row - 1));
    } else if (row > 0) {
        text_printf(printer->out, "%zu", table->first_position + row - 1);
    }
    return written && keep_going(printer->context) && text_check(printer->context, printer->out);
}

static size_t cell_width(const Grid *grid) {
    return unicode_width(text_string(grid->cell_printer.out), grid->cell_printer.out->length);
}

static size_t next_row(const Grid *grid, size_t row) {
    return grid->skips_middle && row == END_ROWS ? grid->table->row_count - END_ROWS + 1 : row + 1;
}

static bool measure(Grid *grid) {
    for (size_t row = 0; row <= grid->table->row_count; row = next_row(grid, row))
        for (size_t column = 0; column < grid->columns; column++) {
            if (!write_cell(grid, row, column))
                return false;
            size_t width = cell_width(grid);
            if (width > grid->widths[column])
                grid->widths[column] = width;
        }
    return true;
}

// Padding is held back until something follows it, so that no line ends in blanks.
static bool write_row(Grid *grid, Text *out, size_t row) {
    size_t owed = 0;
    for (size_t column = 0; column < grid->columns; column++) {
        if (!write_cell(grid, row, column))
            return false;
        size_t padding = grid->widths[column] - cell_width(grid);
        bool to_left = grid->is_text[column];
        owed += to_left ? 0 : padding;
        if (grid->cell_printer.out->length > 0) {
            text_append_repeated(out, ' ', owed);
            text_append(out, text_string(grid->cell_printer.out));
            owed = 0;
        }
        owed += 2 + (to_left ? padding : 0);
    }
    return true;
}

static bool print_grid(Printer *printer, const Table *table, const char *indent) {
    SCOPED(Text) cell = {0};
    size_t columns = table_column_count(table) + 1;
    if (columns == 1)
        return print_item(printer, (Value){.type = VALUE_TABLE, .table = (Table *)table});
    SCOPED_MEMORY size_t *widths = ALLOCATE(printer->context, columns, size_t);
    SCOPED_MEMORY bool *is_text = ALLOCATE(printer->context, columns, bool);
    Grid grid = {*printer, table,   columns,
                 widths,   is_text, printer->shortens && table->row_count > TERMINAL_ROWS};
    grid.cell_printer.out = &cell;
    grid.cell_printer.look = printer->look == LOOK_READABLE ? table_look(table) : printer->look;
    if (!widths || !is_text || !measure(&grid))
        return false;
    is_text[0] = table->rows != NULL;
    for (size_t row = 0; row <= table->row_count; row = next_row(&grid, row)) {
        text_printf(printer->out, "%s%s", row > 0 ? "\n" : "", indent);
        if (!write_row(&grid, printer->out, row))
            return false;
        if (next_row(&grid, row) > row + 1)
            text_printf(printer->out, "\n%s… %zu more rows", indent, next_row(&grid, row) - row - 1);
    }
    return true;
}

bool print_table(Printer *printer, const Table *table, const char *indent) {
    if (printer->look == LOOK_EXACT)
        return print_grid(printer, table, indent);
    SCOPED(Value) shown = table_as_shown(printer->context, table);
    return !is_failed(shown) && print_grid(printer, shown.table, indent);
}

Value value_as_table(Context *context, Value value) {
    if (value.type != VALUE_MAP)
        return value.type == VALUE_TABLE ? table_as_shown(context, value.table)
                                         : sample_table(context, value);
    const Map *map = value.map;
    SCOPED(Names) *keys = names_create(context);
    SCOPED(Names) *column = names_create(context);
    for (size_t i = 0; keys && i < map->count; i++)
        names_add(context, keys, map->items[i].key.string->text, map->items[i].key.string->length);
    Value table = context_failed(context) || names_add_unique(context, column, "value") == NO_INDEX
                      ? FAILED
                      : table_value(context, keys, map->count, column);
    for (size_t i = 0; i < map->count; i++)
        table_put(context, &table, i, 0, value_copy(map->items[i].value));
    return table;
}
