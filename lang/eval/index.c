#include "lang/eval/index.h"

#include "lang/show/show.h"
#include "lang/syntax/spelling.h"
#include "lang/value/words.h"

enum { LISTED_NAMES = 8 };

static bool read_whole(Context *context, Value index, const char *what, int64_t *whole) {
    if (is_number(index) && number_to_int64(value_number(index), whole))
        return true;
    if (is_number(index) && number_is_integer(value_number(index))) {
        *whole = number_sign(value_number(index)) > 0 ? INT64_MAX : -INT64_MAX;
        return true;
    }
    fail(context, "%s must be a whole number, not %s", what, value_brief(index).text);
    return is_number(index) && hint(context, "// divides and rounds down");
}

static bool find_position(Context *context, Value sequence, Value index, size_t *position) {
    int64_t count = (int64_t)sequence_count(sequence);
    int64_t whole = index.integer;
    if (index.type != VALUE_INTEGER && !read_whole(context, index, "an index", &whole))
        return false;
    if (whole >= -count && whole < count) {
        *position = (size_t)(whole < 0 ? whole + count : whole);
        return true;
    }
    fail(context, "there is no index %s in %s of length %zu", value_brief(index).text,
         type_phrase(sequence).text, (size_t)count);
    return whole == count && count > 0 && hint(context, "indices start at 0, and the last is -1");
}

// Names what is there in the hint: the closest, or else the first few.
typedef struct {
    Suggestion suggestion;
    Text listed;
    size_t count;
} Choices;

static void offer_choice(Choices *choices, const char *name) {
    suggestion_offer(&choices->suggestion, name);
    if (choices->count < LISTED_NAMES) {
        text_append(&choices->listed, choices->count > 0 ? ", " : "");
        append_quoted(&choices->listed, name, strlen(name));
    }
    choices->count++;
}

static void hint_choices(Context *context, Choices *choices, const char *what) {
    if (choices->suggestion.best)
        hint(context, "did you mean \"%s\"?", choices->suggestion.best);
    else if (choices->count > 0)
        hint(context, "the %s are %s%s", what, text_string(&choices->listed),
             choices->count > LISTED_NAMES ? ", …" : "");
    text_clear(&choices->listed);
}

static void refuse_key(Context *context, const Map *map, Value key) {
    if (context_failed(context))
        return;
    fail(context, "the map has no key %s", value_brief(key).text);
    Choices choices = {.suggestion.word = is_text(key) ? key.string->text : ""};
    for (size_t i = 0; i < map->count && keep_going(context); i++)
        offer_choice(&choices, map->items[i].key.string->text);
    hint_choices(context, &choices, "keys");
    hint(context, "the map is empty; `key in m` tells whether a key is there");
}

Value *find_key(Context *context, const Map *map, Value key) {
    Value *found = is_text(key) ? map_find_value(context, map, key) : NULL;
    if (found || key.type == VALUE_WORD)
        return found;
    // Keys that are symbols or states are in NFC, however the index is spelled.
    SCOPED(Text) name = {0};
    return read_name(context, key, "a map's key", &name) ? map_find(map, text_string(&name), name.length)
                                                         : NULL;
}

static uint32_t name_position(Context *context, const Names *names, Value name) {
    uint32_t index = is_text(name) ? names_find(names, name.string->text, name.string->length) : NO_INDEX;
    SCOPED(Text) text = {0};
    if (index != NO_INDEX || !read_name(context, name, "the name of a row or column", &text))
        return index;
    return names_find(names, text_string(&text), text.length);
}

static uint32_t find_name(Context *context, const Names *names, Value name, const char *what,
                          const char *several) {
    uint32_t index = name_position(context, names, name);
    SCOPED(Text) text = {0};
    if (index != NO_INDEX || !read_name(context, name, "the name of a row or column", &text))
        return index;
    fail(context, "the table has no %s \"%s\"", what, text_string(&text));
    Choices choices = {.suggestion.word = text_string(&text)};
    for (uint32_t i = 0; i < names_count(names); i++)
        offer_choice(&choices, names_text(names, i));
    hint_choices(context, &choices, several);
    return NO_INDEX;
}

uint32_t find_column(Context *context, const Table *table, Value name) {
    return find_name(context, table->columns, name, "column", "columns");
}

// A transition table marks its start and final states, which are still found by their own names.
static uint32_t marked_row(const Names *rows, const String *name) {
    static const char *const marks[] = {"→", "*", "→*"};
    uint32_t index = names_find(rows, name->text, name->length);
    for (size_t i = 0; index == NO_INDEX && i < COUNT_OF(marks); i++) {
        SCOPED(Text) marked = {0};
        text_printf(&marked, "%s%s", marks[i], name->text);
        index = marked.failed ? NO_INDEX : names_find(rows, marked.bytes, marked.length);
    }
    return index;
}

static bool find_row(Context *context, Value table, Value row, size_t *position) {
    if (!is_text(row))
        return find_position(context, table, row, position);
    const Names *rows = table.table->rows;
    *position = rows ? marked_row(rows, row.string) : NO_INDEX;
    if (*position != NO_INDEX)
        return true;
    bool is_column = names_find(table.table->columns, row.string->text, row.string->length) != NO_INDEX;
    if (!rows || is_column) {
        fail(context, "the table has no row %s", value_brief(row).text);
        return hint(context, is_column ? "column(T, name) gives a column" : "its rows go by their positions");
    }
    *position = find_name(context, rows, row, "row", "rows");
    return *position != NO_INDEX;
}

Value *find_cell(Context *context, Value table, Value row, Value column, bool has_more_indices) {
    if (table.type != VALUE_TABLE || has_more_indices) {
        fail(context, "%s takes %s", type_phrase(table).text,
             table.type == VALUE_TABLE ? "two indices" : "one index");
        hint(context,
             table.type == VALUE_TABLE ? "a cell is T[row, column]" : "an item of an item is xs[i][j]");
        return NULL;
    }
    size_t position = 0;
    uint32_t index =
        find_row(context, table, row, &position) ? find_column(context, table.table, column) : NO_INDEX;
    return index == NO_INDEX ? NULL : &table.table->cells[position * table_column_count(table.table) + index];
}

static Value *place_in_new_column(Context *context, Value *table, size_t row, Value column) {
    const Table *old = table->table;
    SCOPED(Text) name = {0};
    SCOPED(Names) *columns = names_copy(context, old->columns);
    if (!columns || !read_name(context, column, "the name of a column", &name) ||
        names_add(context, columns, text_string(&name), name.length) == NO_INDEX)
        return NULL;
    Value wider = table_value(context, old->rows, old->row_count, columns);
    if (is_failed(wider))
        return NULL;
    size_t width = table_column_count(old);
    for (size_t i = 0; i < old->row_count * width; i++)
        wider.table->cells[i + i / width] = value_copy(old->cells[i]);
    value_replace(table, wider);
    return &wider.table->cells[row * (width + 1) + width];
}

Value *place_of_cell(Context *context, Value *table, Value row, Value column, bool may_add) {
    size_t position = 0;
    if (!find_row(context, *table, row, &position))
        return NULL;
    if (may_add && name_position(context, table->table->columns, column) == NO_INDEX)
        return context_failed(context) ? NULL : place_in_new_column(context, table, position, column);
    return make_unique(context, table) ? find_cell(context, *table, count_value(position), column, false)
                                       : NULL;
}

static Value refuse_subject(Context *context, Value subject, const char *action) {
    fail(context, "%s cannot be %s", type_phrase(subject).text, action);
    if (subject.type == VALUE_FUNCTION)
        hint(context, "a call takes round brackets, as in f(x)");
    return FAILED;
}

Value get_item(Context *context, Value subject, Value index) {
    if (subject.type == VALUE_MAP) {
        const Value *found = find_key(context, subject.map, index);
        if (!found)
            refuse_key(context, subject.map, index);
        return found ? value_copy(*found) : FAILED;
    }
    if (!is_sequence(subject))
        return refuse_subject(context, subject, "indexed");
    size_t position = 0;
    bool found = subject.type == VALUE_TABLE ? find_row(context, subject, index, &position)
                                             : find_position(context, subject, index, &position);
    return found ? sequence_item(context, subject, position) : FAILED;
}

Value refuse_field(Context *context, Value subject, Value key) {
    const char *name = key.string->text;
    fail(context, "%s has no entry .%s", type_phrase(subject).text, name);
    if (strcmp(name, "append") == 0 || strcmp(name, "push") == 0)
        return HINT(context, "write xs += [x]");
    if (strcmp(name, "length") == 0 || strcmp(name, "size") == 0)
        return HINT(context, "write len(x)");
    if (subject.type == VALUE_TABLE)
        return HINT(context, "column(T, \"%s\") gives a column", name);
    return HINT(context, "only maps have entries; a function is called as %s(x)", name);
}

static bool read_bound(Context *context, Value bound, size_t count, size_t *position) {
    int64_t whole = 0;
    if (is_nil(bound))
        return true;
    if (!read_whole(context, bound, "the bound of a slice", &whole))
        return false;
    if (whole < 0)
        whole = whole < -(int64_t)count ? 0 : whole + (int64_t)count;
    *position = (size_t)whole < count ? (size_t)whole : count;
    return true;
}

static Value slice_sample(Context *context, const Sample *sample, size_t start, size_t count) {
    SCOPED_MEMORY uint32_t *rows = ALLOCATE(context, count, uint32_t);
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = (uint32_t)(start + i);
    return rows ? sample_value(sample_select(context, sample, rows, count)) : FAILED;
}

static Value slice_table(Context *context, const Table *table, size_t start, size_t count) {
    SCOPED(Names) *rows = table->rows ? names_create(context) : NULL;
    for (size_t i = 0; rows && i < count; i++)
        names_add_unique(context, rows, names_text(table->rows, (uint32_t)(start + i)));
    Value slice = context_failed(context) ? FAILED : table_value(context, rows, count, table->columns);
    size_t width = table_column_count(table);
    for (size_t i = 0; !is_failed(slice) && i < count * width; i++)
        slice.table->cells[i] = value_copy(table->cells[start * width + i]);
    return slice;
}

static Value slice_list(Context *context, const List *list, size_t start, size_t count) {
    SCOPED(Value) slice = list_value(context);
    bool filled =
        !is_failed(slice) && (count == 0 || list_extend(context, &slice, list->items + start, count));
    return filled ? value_take(&slice) : FAILED;
}

static Value slice_string(Context *context, String *string, size_t start, size_t count) {
    size_t offset = string_offset(string, start);
    return string_value_sized(context, string->text + offset, string_offset(string, start + count) - offset);
}

Value get_slice(Context *context, Value subject, Value from, Value to) {
    if (!is_sequence(subject) || subject.type == VALUE_MAP || subject.type == VALUE_OBJECT)
        return refuse_subject(context, subject, "sliced");
    size_t length = sequence_count(subject);
    size_t start = 0;
    size_t end = length;
    if (!read_bound(context, from, length, &start) || !read_bound(context, to, length, &end))
        return FAILED;
    size_t count = end > start ? end - start : 0;
    switch (subject.type) {
    case VALUE_STRING: return slice_string(context, subject.string, start, count);
    case VALUE_WORD: return word_value(context, subject.word->alphabet, subject.word->symbols + start, count);
    case VALUE_TABLE: return slice_table(context, subject.table, start, count);
    case VALUE_SAMPLE: return slice_sample(context, subject.sample, start, count);
    default: return slice_list(context, subject.list, start, count);
    }
}

static Value *place_in_map(Context *context, Value *map, Value key, bool may_add) {
    if (!make_unique(context, map))
        return NULL;
    Value *found = find_key(context, map->map, key);
    if (found || context_failed(context))
        return found;
    if (!may_add) {
        refuse_key(context, map->map, key);
        return NULL;
    }
    if (is_text(key))
        return map_place(context, map, key);
    SCOPED(Text) name = {0};
    SCOPED(Value)
    digits = read_name(context, key, "a map's key", &name) ? text_value(context, &name) : FAILED;
    return is_failed(digits) ? NULL : map_place(context, map, digits);
}

Value *place_of_item(Context *context, Value *container, Value index, bool may_add) {
    if (container->type == VALUE_MAP)
        return place_in_map(context, container, index, may_add);
    if (container->type != VALUE_LIST) {
        fail(context, "a part of %s cannot be assigned to", type_phrase(*container).text);
        if (container->type == VALUE_TABLE)
            hint(context, "a cell is T[row, column]");
        return NULL;
    }
    size_t position = 0;
    if (index.type == VALUE_INTEGER && (size_t)index.integer == container->list->count && may_add)
        hint(context, "to add an item, write xs += [x]");
    if (!find_position(context, *container, index, &position) || !make_unique(context, container))
        return NULL;
    return &container->list->items[position];
}
