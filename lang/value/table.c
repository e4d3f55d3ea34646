#include "lang/value/collections.h"

Value table_value(Context *context, const Names *rows, size_t row_count, const Names *columns) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(row_count, names_count(columns) * sizeof(Value), &bytes) ||
        bytes > PTRDIFF_MAX) {
        fail_out_of_memory(context);
        return FAILED;
    }
    Value value = shared_value(context, VALUE_TABLE, sizeof(Table) + bytes);
    if (is_failed(value))
        return FAILED;
    value.table->rows = names_retain(rows);
    value.table->columns = names_retain(columns);
    value.table->row_count = row_count;
    for (size_t i = 0; i < bytes / sizeof(Value); i++)
        value.table->cells[i] = NIL;
    return value;
}

bool table_put(Context *context, Value *table, size_t row, size_t column, Value owned) {
    if (is_failed(*table) || is_failed(owned) || !keep_going(context) || !make_unique(context, table)) {
        value_release(owned);
        value_replace(table, FAILED);
        return false;
    }
    value_replace(&table->table->cells[row * table_column_count(table->table) + column], owned);
    return true;
}

Value numbers_table(Context *context, const Names *rows, size_t row_count, const Names *columns,
                    const Number *cells) {
    Value table = table_value(context, rows, row_count, columns);
    size_t width = names_count(columns);
    for (size_t i = 0; i < row_count * width && !is_failed(table); i++)
        table_put(context, &table, i / width, i % width, number_value(context, cells[i]));
    return table;
}

Value table_row(Context *context, const Table *table, size_t row) {
    Value map = map_value(context);
    for (uint32_t column = 0; column < table_column_count(table) && !is_failed(map); column++)
        map_put(context, &map, names_text(table->columns, column),
                value_copy(table_cell(table, row, column)));
    return map;
}
