#include "lang/builtins/json_file.h"

#include "lang/builtins/machine_files.h"
#include "runtime/base/number_text.h"
#include "runtime/formats/json/json.h"
#include "runtime/formats/json/json_cursor.h"

// Reading and writing recurse.
enum { MAX_DEPTH = 2048 };

static Value read_value(JsonCursor *cursor, size_t depth);

static Value read_list(JsonCursor *cursor, size_t depth) {
    Context *context = cursor->context;
    SCOPED(Value) list = list_value(context);
    for (size_t i = 0; !is_failed(list) && cursor_next(cursor, '[', i); i++)
        list_add(context, &list, read_value(cursor, depth));
    return context_failed(context) ? FAILED : value_take(&list);
}

static Value read_map(JsonCursor *cursor, size_t depth) {
    Context *context = cursor->context;
    SCOPED(Value) map = map_value(context);
    Slice name;
    for (size_t i = 0; !is_failed(map) && cursor_next(cursor, '{', i) && cursor_key(cursor, &name); i++) {
        const char *place = cursor->next;
        SCOPED(Value) key = string_value_sized(context, name.text, name.length);
        if (is_failed(key) || !map_put_value(context, &map, value_copy(key), read_value(cursor, depth)))
            return FAILED;
        if (map.map->count == i) {
            cursor->next = place;
            return FAIL(context, "%s is given twice", slice_brief(slice_of(key.string->text)).text);
        }
    }
    return context_failed(context) ? FAILED : value_take(&map);
}

static Value read_word(JsonCursor *cursor) {
    if (cursor_take(cursor, "null"))
        return NIL;
    bool is_true = cursor_take(cursor, "true");
    return is_true || cursor_take(cursor, "false") || cursor_fail_expecting(cursor, "a value")
               ? boolean_value(is_true)
               : FAILED;
}

static Value read_value(JsonCursor *cursor, size_t depth) {
    Context *context = cursor->context;
    char first = cursor_peek(cursor);
    if (first == '[' || first == '{')
        return depth < MAX_DEPTH ? (first == '[' ? read_list : read_map)(cursor, depth + 1)
                                 : FAIL(context, "the JSON is nested more than %d deep", MAX_DEPTH);
    Slice string;
    if (first == '"')
        return cursor_string(cursor, &string) ? string_value_sized(context, string.text, string.length)
                                              : FAILED;
    if (first != '-' && (first < '0' || first > '9'))
        return read_word(cursor);
    SCOPED_NUMBER Number number = {0};
    return cursor_number(cursor, NUMBERS_AS_IN_TABLE, &number) ? number_value(context, number) : FAILED;
}

static Value load_plain(Context *context, const LineReader *lines) {
    SCOPED(JsonCursor) cursor = cursor_at_start(context, lines);
    SCOPED(Value) value = read_value(&cursor, 0);
    return (!is_failed(value) && cursor_expect_end(&cursor)) || blame_cursor(&cursor) ? value_take(&value)
                                                                                      : FAILED;
}

static Value load_hmmlearn(Interpreter *interpreter, const LineReader *lines, const char *const *places) {
    SCOPED(JsonCursor) cursor = cursor_at_start(interpreter->context, lines);
    SCOPED(Value) matrices = list_value(cursor.context);
    for (size_t i = 0; i < HMMLEARN_MATRICES && !is_failed(matrices); i++) {
        cursor.next = places[i];
        list_add(cursor.context, &matrices, read_value(&cursor, 0));
    }
    return !is_failed(matrices) || blame_cursor(&cursor)
               ? call_reader(interpreter, lines, "_read_hmmlearn", matrices)
               : FAILED;
}

Value load_json_file(Interpreter *interpreter, const LineReader *lines) {
    Context *context = interpreter->context;
    const char *matrices[HMMLEARN_MATRICES];
    JsonLayout layout = find_json_layout(context, lines, matrices);
    if (context_failed(context))
        return FAILED;
    if (layout != JSON_LAYOUT_OURS)
        return layout == JSON_LAYOUT_HMMLEARN ? load_hmmlearn(interpreter, lines, matrices)
                                              : load_plain(context, lines);
    Machine *machine = NULL;
    Sample *sample = NULL;
    if (!read_our_json(context, lines, &machine, &sample))
        return FAILED;
    return machine ? machine_value(machine) : sample_value(sample);
}

typedef struct {
    Context *context;
    OutputFile *output;
    size_t depth;
    bool has_rounded;
} Writer;

static bool write_value(Writer *writer, Value value);

static bool write_number(Writer *writer, Value value) {
    Text *out = &writer->output->text;
    Number number = value_number(value);
    if (!number_is_finite(number))
        return fail(writer->context, "JSON has no infinity") ||
               hint(writer->context, "CSV has, or replace it by nil");
    size_t start = out->length;
    if (number_is_exact(number))
        number_append(out, number, STYLE_FULL);
    int64_t whole = 0;
    if (number_is_exact(number) && (number_is_integer(number) ? number_to_int64(number, &whole)
                                                              : !strchr(text_string(out) + start, '/')))
        return true;
    if (!isfinite(number_to_double(number)))
        return fail(writer->context, "the number %s is too large for readers of JSON",
                    number_brief(number).text);
    if (number_is_exact(number) && !writer->has_rounded)
        note(writer->context, "JSON has no fractions, so numbers such as %s are rounded",
             number_brief(number).text);
    writer->has_rounded |= number_is_exact(number);
    text_truncate(out, start);
    append_json_float(out, number_to_float(number));
    return true;
}

// The outermost container has an item a line.
static bool start_item(Writer *writer, size_t index, const char *key) {
    Text *out = &writer->output->text;
    text_append(out, index > 0 ? "," : "");
    text_append(out, writer->depth == 1 ? "\n  " : "");
    text_append(out, writer->depth > 1 && index > 0 ? " " : "");
    if (key) {
        append_json_string(out, slice_of(key));
        text_append(out, ": ");
    }
    return output_flush(writer->context, writer->output);
}

static bool write_item(Writer *writer, Value container, size_t index) {
    if (container.type == VALUE_LIST)
        return start_item(writer, index, NULL) && write_value(writer, container.list->items[index]);
    if (container.type == VALUE_MAP)
        return start_item(writer, index, container.map->items[index].key.string->text) &&
               write_value(writer, container.map->items[index].value);
    const Table *table = container.table;
    SCOPED(Value) row = table_row(writer->context, table, index);
    return !is_failed(row) &&
           start_item(writer, index, table->rows ? names_text(table->rows, (uint32_t)index) : NULL) &&
           write_value(writer, row);
}

static bool write_container(Writer *writer, Value container) {
    if (++writer->depth > MAX_DEPTH)
        return fail(writer->context, "the value is nested more than %d deep", MAX_DEPTH);
    bool has_keys = container.type == VALUE_MAP || (container.type == VALUE_TABLE && container.table->rows);
    size_t count = sequence_count(container);
    text_append_char(&writer->output->text, has_keys ? '{' : '[');
    for (size_t i = 0; i < count; i++)
        if (!write_item(writer, container, i))
            return false;
    text_append(&writer->output->text, --writer->depth == 0 && count > 0 ? "\n" : "");
    text_append_char(&writer->output->text, has_keys ? '}' : ']');
    return true;
}

static bool write_value(Writer *writer, Value value) {
    Text *out = &writer->output->text;
    if (is_number(value))
        return write_number(writer, value);
    if (value.type == VALUE_LIST || value.type == VALUE_MAP || value.type == VALUE_TABLE)
        return write_container(writer, value);
    if (value.type == VALUE_SAMPLE || value.type == VALUE_MACHINE)
        return fail(writer->context, "%s inside a list or map cannot be saved", type_phrase(value).text) ||
               hint(writer->context, "save it to a file of its own");
    if (is_text(value))
        append_json_string(out, (Slice){value.string->text, value.string->length});
    else if (value.type == VALUE_BOOLEAN)
        text_append(out, value.boolean ? "true" : "false");
    else if (is_nil(value))
        text_append(out, "null");
    else
        return fail(writer->context, "JSON cannot hold %s", type_phrase(value).text);
    return true;
}

bool write_json_file(Context *context, OutputFile *output, Value value) {
    if (value.type == VALUE_MACHINE)
        return write_machine_json(context, output, value.machine);
    if (value.type == VALUE_SAMPLE)
        return write_sample_json(context, output, value.sample);
    if (!write_value(&(Writer){context, output}, value))
        return false;
    text_append_char(&output->text, '\n');
    return true;
}
