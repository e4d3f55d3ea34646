// Tables.
#include "lang/eval/index.h"
#include "lang/value/builtin.h"

static Names *names_of_strings(Context *context, const List *strings) {
    SCOPED(Names) *names = names_create(context);
    for (size_t i = 0; names && i < strings->count; i++)
        if (!keep_going(context) || names_add(context, names, strings->items[i].string->text,
                                              strings->items[i].string->length) == NO_INDEX)
            return NULL;
    return TAKE(names);
}

static Value builtin_filled_table(Call *call) {
    Context *context = call->context;
    Value rows = call->arguments[0];
    SCOPED(Names) *names = rows.type == VALUE_LIST ? names_of_strings(context, rows.list) : NULL;
    SCOPED(Names) *columns = names_of_strings(context, call->arguments[1].list);
    if (context_failed(context))
        return FAILED;
    Value table = table_value(context, names, names ? names_count(names) : (size_t)rows.integer, columns);
    for (size_t i = 0; !is_failed(table) && i < table.table->row_count * names_count(columns); i++)
        table.table->cells[i] = value_copy(call->arguments[2]);
    return table;
}

static Value builtin_row_names(Call *call) {
    const Table *table = call->arguments[0].table;
    return table->rows ? names_list(call->context, table->rows, NULL, table->row_count) : NIL;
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
    {"_filled_table",
     builtin_filled_table,
     {{"rows", TAKES_LIST | TAKES_COUNT}, {"columns", TAKES_LIST}, {"cell", TAKES_ANY}},
     "A table with one value in every cell. Rows and columns are lists of strings, or the rows a number."},
    {"_row_names",
     builtin_row_names,
     {{"T", TAKES_TABLE}},
     "The names of the rows, or nil if they have none."},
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
