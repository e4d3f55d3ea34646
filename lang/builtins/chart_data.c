#include "lang/builtins/chart_data.h"

#include "lang/show/show.h"
#include "runtime/formats/pictures/legible.h"

enum { LONGEST_LABEL = 60, MOST_VALUES = 2000000 };

static bool make_grid(Context *context, Chart *chart, size_t series_count, size_t count) {
    if (series_count == 0 || count == 0)
        return fail(context, "there is nothing to plot");
    if (count > MOST_VALUES / series_count) {
        fail_limit(context, "a chart takes at most %d values, and this has %zu", MOST_VALUES,
                   count * series_count);
        return hint(context, "plot a slice of them, or save them as CSV for another program");
    }
    chart->count = count;
    chart->series_count = series_count;
    chart->values = ALLOCATE(context, count * series_count, double);
    for (size_t i = 0; chart->values && i < count * series_count; i++)
        chart->values[i] = NAN;
    return chart->values != NULL;
}

// Empty text is most often the empty word.
static bool set_name(Context *context, char ***names, size_t count, size_t index, const char *text) {
    if (*names == NULL)
        *names = ALLOCATE(context, count, char *);
    SCOPED(Text) name = {0};
    append_legible_name(&name, *text ? text : "ε", LONGEST_LABEL);
    if (*names == NULL || !text_check(context, &name))
        return false;
    (*names)[index] = duplicate_text(context, name.bytes, name.length);
    return (*names)[index] != NULL;
}

static bool set_label(Context *context, Chart *chart, size_t position, const char *text) {
    return set_name(context, &chart->labels, chart->count, position, text);
}

static bool set_series_name(Context *context, Chart *chart, size_t series, const char *text) {
    return set_name(context, &chart->series_names, chart->series_count, series, text);
}

static bool is_plottable(Value value) {
    return is_number(value) || is_nil(value) || value.type == VALUE_BOOLEAN;
}

static bool set_value(Context *context, Chart *chart, size_t series, size_t position, Value value) {
    if (!is_plottable(value))
        return fail(context, "only numbers can be plotted, and %s is %s", value_brief(value).text,
                    type_phrase(value).text);
    if (!is_nil(value))
        chart->values[series * chart->count + position] =
            is_number(value) ? value_double(value) : value.boolean;
    return keep_going(context);
}

static bool set_series(Context *context, Chart *chart, size_t series, const List *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!set_value(context, chart, series, i, list->items[i]))
            return false;
    return true;
}

static bool read_positions(Context *context, Chart *chart, const List *list) {
    if (list->count != chart->count)
        return fail(context, "x has %zu item%s, but y has %zu", list->count, plural(list->count),
                    chart->count);
    bool are_names = is_text(list->items[0]);
    chart->xs = are_names ? NULL : ALLOCATE(context, list->count, double);
    chart->kind = are_names ? CHART_BARS : CHART_LINES;
    for (size_t i = 0; i < list->count && !context_failed(context); i++) {
        Value item = list->items[i];
        if (are_names && is_text(item))
            set_label(context, chart, i, item.string->text);
        else if (chart->xs && is_number(item) && fabs(value_double(item)) < 1e300)
            chart->xs[i] = value_double(item);
        else
            return fail(context, "x must be all finite numbers or all names, but it has %s",
                        value_brief(item).text);
    }
    return !context_failed(context);
}

// Alone, series may differ in length, as the histories of two learners do.
static bool read_named_lists(Context *context, Chart *chart, const Map *map, const List *positions) {
    size_t longest = 0;
    for (size_t i = 0; i < map->count; i++) {
        MapEntry entry = map->items[i];
        if (entry.value.type != VALUE_LIST)
            return fail(context, "the series %s must be a list, not %s", value_brief(entry.key).text,
                        type_phrase(entry.value).text);
        if (positions && entry.value.list->count != positions->count)
            return fail(context, "x has %zu item%s, but the series %s has %zu", positions->count,
                        plural(positions->count), value_brief(entry.key).text, entry.value.list->count);
        longest = entry.value.list->count > longest ? entry.value.list->count : longest;
    }
    if (!make_grid(context, chart, map->count, longest))
        return false;
    for (size_t i = 0; i < map->count; i++)
        if (!set_series_name(context, chart, i, map->items[i].key.string->text) ||
            !set_series(context, chart, i, map->items[i].value.list))
            return false;
    return true;
}

static bool read_bars(Context *context, Chart *chart, const Map *map) {
    chart->kind = CHART_BARS;
    if (!make_grid(context, chart, 1, map->count))
        return false;
    for (size_t i = 0; i < map->count; i++)
        if (!set_label(context, chart, i, map->items[i].key.string->text) ||
            !set_value(context, chart, 0, i, map->items[i].value))
            return false;
    return true;
}

static bool gather_keys(Context *context, const Map *groups, Names *keys) {
    for (size_t i = 0; i < groups->count; i++) {
        Value group = groups->items[i].value;
        if (group.type != VALUE_MAP)
            return fail(context, "the series %s must be a map like the first, not %s",
                        value_brief(groups->items[i].key).text, type_phrase(group).text);
        for (size_t j = 0; j < group.map->count; j++) {
            const String *key = group.map->items[j].key.string;
            if (names_add(context, keys, key->text, key->length) == NO_INDEX)
                return false;
        }
    }
    return true;
}

// A map of named series, each a map of bars.
static bool read_grouped_bars(Context *context, Chart *chart, const Map *groups) {
    SCOPED(Names) *keys = names_create(context);
    chart->kind = CHART_BARS;
    if (!keys || !gather_keys(context, groups, keys) ||
        !make_grid(context, chart, groups->count, names_count(keys)))
        return false;
    for (uint32_t i = 0; i < names_count(keys); i++)
        if (!set_label(context, chart, i, names_text(keys, i)))
            return false;
    for (size_t i = 0; i < groups->count; i++) {
        const Map *bars = groups->items[i].value.map;
        if (!set_series_name(context, chart, i, groups->items[i].key.string->text))
            return false;
        for (size_t j = 0; j < bars->count; j++) {
            const String *key = bars->items[j].key.string;
            if (!set_value(context, chart, i, names_find(keys, key->text, key->length), bars->items[j].value))
                return false;
        }
    }
    return true;
}

static bool is_text_column(const Table *table, size_t column) {
    for (size_t row = 0; row < table->row_count; row++)
        if (!is_text(table_cell(table, row, column)))
            return false;
    return table->row_count > 0;
}

// In a table whose rows have no names, as after loading a CSV file, a first column of text names them.
static bool read_table(Context *context, Chart *chart, const Table *table) {
    size_t first = !table->rows && table_column_count(table) > 1 && is_text_column(table, 0);
    chart->kind = CHART_HEAT;
    if (!make_grid(context, chart, table_column_count(table) - first, table->row_count))
        return false;
    for (uint32_t row = 0; (table->rows || first) && row < table->row_count; row++)
        if (!set_label(context, chart, row,
                       first ? table_cell(table, row, 0).string->text : names_text(table->rows, row)))
            return false;
    for (size_t series = 0; series < chart->series_count; series++) {
        const char *name = names_text(table->columns, (uint32_t)(series + first));
        if (!set_series_name(context, chart, series, name))
            return false;
        for (size_t row = 0; row < table->row_count; row++)
            if (!set_value(context, chart, series, row, table_cell(table, row, series + first)))
                return context_prefix_error(context, "in the column %s, ",
                                            slice_brief(slice_of(name)).text) ||
                       hint(context, "column(T, name) gives one column to plot");
    }
    return true;
}

static bool read_list(Context *context, Chart *chart, const List *list) {
    if (make_grid(context, chart, 1, list->count) && set_series(context, chart, 0, list))
        return true;
    return list->count > 0 && list->items[0].type == VALUE_LIST &&
           hint(context,
                "give points as plot(xs, ys), and several series as a map: plot({a: [1, 2], b: [3, 4]})");
}

static bool read_alone(Context *context, Chart *chart, Value x) {
    if (x.type == VALUE_TABLE)
        return read_table(context, chart, x.table);
    if (x.type == VALUE_LIST)
        return read_list(context, chart, x.list);
    ValueType inner = x.map->count > 0 ? x.map->items[0].value.type : VALUE_NIL;
    if (inner == VALUE_LIST)
        return read_named_lists(context, chart, x.map, NULL);
    return (inner == VALUE_MAP ? read_grouped_bars : read_bars)(context, chart, x.map);
}

bool read_chart(Context *context, Value x, Value y, Chart *chart) {
    if (is_nil(y))
        return read_alone(context, chart, x);
    if (x.type != VALUE_LIST)
        return fail(context, "beside y, x must be a list, not %s", type_phrase(x).text);
    return (y.type == VALUE_MAP ? read_named_lists(context, chart, y.map, x.list)
                                : read_list(context, chart, y.list)) &&
           read_positions(context, chart, x.list);
}
