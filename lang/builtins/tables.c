// Tables.
#include "lang/eval/index.h"
#include "lang/value/builtin.h"

static Value row_at(Value rows, size_t index) {
    return rows.type == VALUE_LIST ? rows.list->items[index] : rows.map->items[index].value;
}

static bool add_keys(Context *context, Names *names, const Map *map) {
    for (size_t i = 0; i < map->count; i++)
        if (names_add(context, names, map->items[i].key.string->text, map->items[i].key.string->length) ==
            NO_INDEX)
            return false;
    return keep_going(context);
}

static Names *gather_columns(Context *context, Value rows) {
    SCOPED(Names) *columns = names_create(context);
    for (size_t i = 0; columns && i < sequence_count(rows); i++) {
        Value row = row_at(rows, i);
        if (row.type != VALUE_MAP) {
            fail(context, "each row of a table is a map from columns to cells, but row %zu is %s", i,
                 type_phrase(row).text);
            hint(context, "write table([{x: 1, y: 2}, {x: 3, y: 4}])");
            return NULL;
        }
        if (!add_keys(context, columns, row.map))
            return NULL;
    }
    return TAKE(columns);
}

static Value builtin_table(Call *call) {
    Context *context = call->context;
    Value rows = call->arguments[0];
    SCOPED(Names) *columns = gather_columns(context, rows);
    SCOPED(Names) *names = rows.type == VALUE_MAP ? names_create(context) : NULL;
    if (context_failed(context) || (names && !add_keys(context, names, rows.map)))
        return FAILED;
    Value table = table_value(context, names, sequence_count(rows), columns);
    for (size_t row = 0; row < sequence_count(rows) && !is_failed(table); row++) {
        const Map *cells = row_at(rows, row).map;
        for (size_t i = 0; i < cells->count && !is_failed(table); i++) {
            const String *key = cells->items[i].key.string;
            table_put(context, &table, row, names_find(columns, key->text, key->length),
                      value_copy(cells->items[i].value));
        }
    }
    return table;
}

static Value builtin_rows(Call *call) {
    const Table *table = call->arguments[0].table;
    if (table->rows)
        return names_list(call->context, table->rows, NULL, table->row_count);
    Value positions = list_value(call->context);
    for (size_t row = 0; row < table->row_count && !is_failed(positions); row++)
        list_add(call->context, &positions, count_value(row));
    return positions;
}

static Value builtin_columns(Call *call) {
    const Table *table = call->arguments[0].table;
    return names_list(call->context, table->columns, NULL, table_column_count(table));
}

static Value builtin_column(Call *call) {
    const Table *table = call->arguments[0].table;
    uint32_t column = find_column(call->context, table, call->arguments[1]);
    if (column == NO_INDEX)
        return blame(call, 1);
    Value cells = list_value(call->context);
    for (size_t row = 0; row < table->row_count && !is_failed(cells); row++)
        list_add(call->context, &cells, value_copy(table_cell(table, row, column)));
    return cells;
}

#define SMALL_TABLE "T = table({p: {a: 1, b: 2}, q: {a: 3, b: 4}})\n"

static const Builtin builtins[] = {
    {"table",
     builtin_table,
     {{"rows", TAKES_LIST | TAKES_MAP}},
     "A table from a list of maps, or from a map of maps, which names the rows. A cell that a row lacks is "
     "`nil`. "
     "`T[row, column]` is a cell, the row by position or name and the column by name, and `T[row]` is a map.",
     SMALL_TABLE "[T[\"q\", \"a\"], T[0]]  #=> [3, {a: 1, b: 2}]"},
    {"rows",
     builtin_rows,
     {{"T", TAKES_TABLE}},
     "The names of a table's rows, or their positions if they have none.",
     SMALL_TABLE "rows(T)  #=> [\"p\", \"q\"]"},
    {"columns",
     builtin_columns,
     {{"T", TAKES_TABLE}},
     "The names of a table's columns.",
     SMALL_TABLE "columns(T)  #=> [\"a\", \"b\"]"},
    {"column",
     builtin_column,
     {{"T", TAKES_TABLE}, {"name", TAKES_STRING | TAKES_INTEGER}},
     "The cells of one column, as a list.",
     SMALL_TABLE "column(T, \"b\")  #=> [2, 4]"},
};

const Topic tables_topic = {"Tables", SECTION_GENERAL, BUILTINS(builtins)};
