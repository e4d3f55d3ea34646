#include "lang/builtins/json_file.h"

#include <jansson.h>

#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/json/json.h"
#include "runtime/formats/rows/notation.h"

// jansson reads no deeper.
enum { MOST_DEPTH = 2000 };

static Value from_json(Context *context, json_t *json);

static Value normal_string(Context *context, const char *text) {
    SCOPED(Text) normal = {0};
    return unicode_append_normalized(context, &normal, text, strlen(text)) ? text_value(context, &normal)
                                                                           : FAILED;
}

static Value from_real(Context *context, double real) {
    SCOPED(Text) text = {0};
    Number number = {0};
    number_append(&text, number_float(real), STYLE_FULL);
    if (!text_check(context, &text) || !read_decimal(slice_of_text(&text), &number))
        return FAILED;
    return number_value_taking(context, number);
}

static Value from_array(Context *context, const json_t *array) {
    Value list = list_value(context);
    for (size_t i = 0; !is_failed(list) && i < json_array_size(array); i++)
        list_add(context, &list, from_json(context, json_array_get(array, i)));
    return list;
}

static Value from_object(Context *context, json_t *object) {
    Value map = map_value(context);
    for (void *entry = json_object_iter(object); entry && !is_failed(map);
         entry = json_object_iter_next(object, entry))
        map_put_value(context, &map, normal_string(context, json_object_iter_key(entry)),
                      from_json(context, json_object_iter_value(entry)));
    return map;
}

static Value from_json(Context *context, json_t *json) {
    if (!keep_going(context))
        return FAILED;
    switch (json_typeof(json)) {
    case JSON_OBJECT: return from_object(context, json);
    case JSON_ARRAY: return from_array(context, json);
    case JSON_STRING: return normal_string(context, json_string_value(json));
    case JSON_INTEGER: return number_value(context, number_integer(json_integer_value(json)));
    case JSON_REAL: return from_real(context, json_real_value(json));
    case JSON_TRUE:
    case JSON_FALSE: return boolean_value(json_is_true(json));
    case JSON_NULL: break;
    }
    return NIL;
}

// Counted, and refused after Ctrl-C or a timeout, which is the only way to stop the parser.
static void *allocate_for_jansson(size_t size) {
    return alarm_current() == ALARM_NONE ? reallocate(NULL, NULL, size, 1) : NULL;
}

__attribute__((constructor)) static void count_jansson_memory(void) {
    json_set_alloc_funcs(allocate_for_jansson, release);
}

static Value fail_to_parse(Context *context, const LineReader *lines, const json_error_t *error) {
    if (!keep_going(context))
        return FAILED;
    enum json_error_code code = json_error_code(error);
    if (code == json_error_out_of_memory || error->text[0] == '\0' || memory_in_use() > memory_limit())
        fail_out_of_memory(context);
    else if (code == json_error_premature_end_of_input)
        fail(context, "the JSON ends too early, so the file may be cut off");
    else
        fail(context, "the JSON cannot be read: %.*s",
             (int)unicode_valid_length(error->text, strlen(error->text)), error->text);
    blame_line_number(context, lines, error->line > 0 ? (size_t)error->line : 0);
    return FAILED;
}

static Value load_plain(Context *context, const LineReader *lines) {
    json_error_t error;
    json_t *json = json_loadb(text_string(&lines->text), lines->text.length,
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (json == NULL)
        return fail_to_parse(context, lines, &error);
    Value value = from_json(context, json);
    json_decref(json);
    return value;
}

Value load_json_file(Context *context, const LineReader *lines) {
    JsonLayout layout = find_json_layout(context, lines);
    if (context_failed(context))
        return FAILED;
    if (layout != JSON_LAYOUT_OURS)
        return layout == JSON_LAYOUT_HMMLEARN ? machine_value(read_hmmlearn(context, lines))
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
    if (++writer->depth > MOST_DEPTH)
        return fail(writer->context, "the value is nested more than %d deep", MOST_DEPTH);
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
