#include "lang/builtins/table_file.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/format.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/feature_chart.h"
#include "runtime/formats/rows/sample_layout.h"
#include "runtime/formats/rows/table_reader.h"

// The strings of recent cells, by their hash, so that labels and signs that recur are stored once.
enum { RECENT_COUNT = 1024 };

typedef struct {
    Value recent[RECENT_COUNT];
    Text normalized;
} Strings;

DEFINE_CLEANUP(Strings, strings) {
    for (size_t i = 0; i < RECENT_COUNT; i++)
        value_release(strings->recent[i]);
    text_clear(&strings->normalized);
}

static Value text_cell(Context *context, Strings *strings, Slice text) {
    Value *recent = &strings->recent[hash_bytes(text.text, text.length) % RECENT_COUNT];
    if (recent->type == VALUE_STRING &&
        slice_equal(text, (Slice){recent->string->text, recent->string->length}))
        return value_copy(*recent);
    text_truncate(&strings->normalized, 0);
    if (!unicode_append_normalized(context, &strings->normalized, text.text, text.length))
        return FAILED;
    value_release(*recent);
    *recent = text_value(context, &strings->normalized);
    return value_copy(*recent);
}

static Value read_cell(Context *context, TableReader *reader, size_t column, Strings *strings) {
    Field field;
    if (!table_reader_field(reader, column, &field))
        return FAILED;
    switch (field.kind) {
    case FIELD_EMPTY: return NIL;
    case FIELD_BOOLEAN: return boolean_value(field.boolean);
    case FIELD_NUMBER: return number_value_taking(context, field.number);
    case FIELD_TEXT: break;
    }
    return text_cell(context, strings, field.text);
}

Value load_table_file(Context *context, LineReader *lines, const RowOptions *options, char usual_separator) {
    SCOPED(TableReader) reader = {0};
    SCOPED(Strings) strings = {0};
    if (!table_reader_open(context, &reader, lines, options, usual_separator))
        return FAILED;
    SCOPED(Value) table = table_value(context, reader.row_names, reader.row_count, reader.columns);
    for (size_t row = 0; !is_failed(table) && row < reader.row_count; row++) {
        if (!table_reader_next(&reader))
            return FAILED;
        for (size_t column = 0; column < names_count(reader.columns); column++)
            if (!keep_going(context) ||
                !table_put(context, &table, row, column, read_cell(context, &reader, column, &strings)))
                return FAILED;
    }
    return value_take(&table);
}

Value load_feature_file(Context *context, LineReader *lines, const RowOptions *options) {
    SCOPED(FeatureChart) chart = {0};
    if (!read_feature_chart(context, lines, options, &chart))
        return FAILED;
    SCOPED(Strings) strings = {0};
    size_t width = names_count(chart.features);
    SCOPED(Value) table = table_value(context, chart.segments, names_count(chart.segments), chart.features);
    for (size_t i = 0; i < chart.cells.count; i++)
        if (!keep_going(context) ||
            !table_put(
                context, &table, i / width, i % width,
                text_cell(context, &strings, slice_of(names_text(chart.values, chart.cells.items[i])))))
            return FAILED;
    return value_take(&table);
}

static bool append_cell(Context *context, Text *out, Value cell) {
    if (is_text(cell)) {
        Slice text = {cell.string->text, cell.string->length};
        return csv_append_text(context, out, text, looks_like_value(text));
    }
    if (is_number(cell))
        csv_append_number(out, value_number(cell));
    else if (cell.type == VALUE_BOOLEAN)
        text_append(out, cell.boolean ? "true" : "false");
    else if (!is_nil(cell))
        return fail(context, "a cell of CSV cannot hold %s", type_phrase(cell).text) ||
               hint(context, "turn it into text with str() or join()");
    return true;
}

static bool write_header(Context *context, Text *out, const Table *table, char separator) {
    if (table_column_count(table) == 0)
        return fail(context, "a table with no columns has no header to write");
    for (uint32_t column = 0; column < table_column_count(table); column++) {
        Slice title = slice_of(names_text(table->columns, column));
        if (title.length == 0)
            return fail(context, "an empty title would not be read back as a column's name") ||
                   hint_json(context);
        text_append_repeated(out, separator, column > 0 || table->rows);
        // A bare number at the start would make the header a row of a matrix.
        Slice rest = title;
        Slice first;
        bool is_quoted =
            slice_starts_with(title, "#") ||
            (column == 0 && !table->rows && slice_next_field(&rest, &first) && is_count_text(first));
        if (!csv_append_text(context, out, title, is_quoted))
            return false;
    }
    text_append_char(out, '\n');
    return true;
}

static bool write_row(Context *context, Text *out, const Table *table, size_t row, char separator) {
    if (table->rows &&
        !csv_append_text(context, out, slice_of(names_text(table->rows, (uint32_t)row)), false))
        return false;
    bool is_blank_row = table->rows == NULL;
    for (size_t column = 0; column < table_column_count(table); column++) {
        Value cell = table_cell(table, row, column);
        text_append_repeated(out, separator, column > 0 || table->rows);
        is_blank_row &=
            is_nil(cell) || (is_text(cell) && cell.string->length == 0 && table_column_count(table) > 1);
        if (!append_cell(context, out, cell))
            return false;
    }
    if (is_blank_row)
        warn(context, "row %zu holds nothing, so load will take it for a blank line", row);
    text_append_char(out, '\n');
    return true;
}

bool write_table_file(Context *context, OutputFile *output, const Table *table, char separator) {
    if (!write_header(context, &output->text, table, separator))
        return false;
    for (size_t row = 0; row < table->row_count; row++)
        if (!write_row(context, &output->text, table, row, separator) || !output_flush(context, output))
            return false;
    return true;
}

static bool is_list_of_numbers(Value value) {
    for (size_t i = 0; value.type == VALUE_LIST && i < value.list->count; i++)
        if (!is_number(value.list->items[i]))
            return false;
    return value.type == VALUE_LIST && value.list->count > 0;
}

bool is_matrix(Value value) {
    if (value.type != VALUE_LIST || value.list->count == 0)
        return false;
    const Value *rows = value.list->items;
    for (size_t row = 0; row < value.list->count; row++)
        if (!is_list_of_numbers(rows[row]) || rows[row].list->count != rows[0].list->count)
            return is_list_of_numbers(value);
    return true;
}

bool write_matrix_file(Context *context, OutputFile *output, const List *rows, char separator) {
    for (size_t row = 0; row < rows->count; row++) {
        const Value *item = &rows->items[row];
        const Value *cells = item->type == VALUE_LIST ? item->list->items : item;
        size_t count = item->type == VALUE_LIST ? item->list->count : 1;
        for (size_t column = 0; column < count; column++) {
            csv_append_number(&output->text, value_number(cells[column]));
            text_append_repeated(&output->text, separator, column + 1 < count);
        }
        text_append_char(&output->text, '\n');
        if (!output_flush(context, output))
            return false;
    }
    return true;
}
