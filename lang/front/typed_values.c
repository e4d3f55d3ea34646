#include "lang/front/typed_values.h"

#include <inttypes.h>

#include "lang/eval/library.h"
#include "lang/front/reply.h"
#include "lang/show/show.h"
#include "runtime/base/number_text.h"

// A JSON reader that makes every number a double still reads these right.
static const int64_t MAX_PLAIN_INTEGER = (INT64_C(1) << 53) - 1;

// Few JSON readers go deeper.
enum { MAX_DEPTH = 100 };

void handles_clear(Handles *handles) {
    for (size_t i = 0; i < handles->values.count; i++)
        value_release(handles->values.items[i]);
    RELEASE_ALL(handles->values.items, handles->free_places.items);
    *handles = (Handles){0};
}

static Value *read_handle(JsonCursor *cursor, const Handles *handles) {
    SCOPED_NUMBER Number number = {0};
    int64_t place = -1;
    if (!cursor_number(cursor, NUMBERS_EXACT, &number))
        return NULL;
    if (number_to_int64(number, &place) && place >= 0 && (uint64_t)place < handles->values.count &&
        !is_failed(handles->values.items[place]))
        return &handles->values.items[place];
    fail(cursor->context, "there is no handle %s", number_brief(number).text);
    return NULL;
}

bool handles_release(Context *context, Handles *handles, JsonCursor *list) {
    for (size_t i = 0; cursor_next(list, '[', i); i++) {
        Value *held = read_handle(list, handles);
        if (!held || !vector_push(context, &handles->free_places, (uint32_t)(held - handles->values.items)))
            return false;
        value_replace(held, FAILED);
    }
    return !context_failed(context);
}

typedef struct {
    Context *context;
    Text *out;
    Handles *handles;
    int depth;
} ValueWriter;

static bool write_value(ValueWriter *writer, Value value);

static bool write_handle(ValueWriter *writer, Value value) {
    Handles *handles = writer->handles;
    if (handles->free_places.count == 0 && !vector_push(writer->context, &handles->values, FAILED))
        return false;
    size_t place = handles->free_places.count > 0 ? handles->free_places.items[--handles->free_places.count]
                                                  : handles->values.count - 1;
    handles->values.items[place] = value_copy(value);
    text_printf(writer->out, "{\"handle\":%zu,\"type\":\"%s\"}", place, type_name(value));
    return true;
}

// Seventeen digits always read back, and the point tells a float from a whole number.
static void write_number(Text *out, Value value) {
    size_t start = out->length;
    if (value.type == VALUE_INTEGER && value.integer >= -MAX_PLAIN_INTEGER &&
        value.integer <= MAX_PLAIN_INTEGER) {
        text_printf(out, "%" PRId64, value.integer);
    } else if (value.type != VALUE_FLOAT) {
        text_append(out, "{\"exact\":\"");
        number_append(out, value_number(value), STYLE_FRACTION);
        text_append(out, "\"}");
    } else if (isfinite(value.real)) {
        text_printf(out, "%.17g", value.real);
        text_append(out, out->failed || strpbrk(out->bytes + start, ".e") ? "" : ".0");
    } else {
        text_printf(out, "{\"float\":\"%sinf\"}", value.real < 0 ? "-" : "");
    }
}

static bool write_items(ValueWriter *writer, const Value *items, size_t count) {
    text_append_char(writer->out, '[');
    for (size_t i = 0; i < count; i++) {
        text_append(writer->out, i > 0 ? "," : "");
        if (!write_value(writer, items[i]))
            return false;
    }
    text_append_char(writer->out, ']');
    return true;
}

static void write_names(Text *out, const char *opening, const Names *names, const uint32_t *indices,
                        size_t count) {
    text_printf(out, "%s%s", opening, names ? "[" : "null");
    for (size_t i = 0; names && i < count; i++) {
        text_append(out, i > 0 ? "," : "");
        append_string(out, names_text(names, indices ? indices[i] : (uint32_t)i));
    }
    text_append(out, names ? "]" : "");
}

static bool write_table(ValueWriter *writer, const Table *table) {
    size_t width = table_column_count(table);
    text_append(writer->out, "{\"table\":[");
    for (size_t row = 0; row < table->row_count; row++) {
        text_append(writer->out, row > 0 ? "," : "");
        if (!write_items(writer, table->cells + row * width, width))
            return false;
    }
    write_names(writer->out, "],\"columns\":", table->columns, NULL, width);
    write_names(writer->out, ",\"rows\":", table->rows, NULL, table->row_count);
    text_append_char(writer->out, '}');
    return true;
}

static bool write_map(ValueWriter *writer, const Map *map) {
    text_append(writer->out, "{\"map\":[");
    for (size_t i = 0; i < map->count; i++) {
        text_append(writer->out, i > 0 ? "," : "");
        if (!write_items(writer, (Value[]){map->items[i].key, map->items[i].value}, 2))
            return false;
    }
    text_append(writer->out, "]}");
    return true;
}

static bool write_by_type(ValueWriter *writer, Value value) {
    Text *out = writer->out;
    switch (value.type) {
    case VALUE_FAILED:
    case VALUE_NIL: text_append(out, "null"); break;
    case VALUE_BOOLEAN: text_append(out, value.boolean ? "true" : "false"); break;
    case VALUE_INTEGER:
    case VALUE_FLOAT:
    case VALUE_RATIONAL: write_number(out, value); break;
    case VALUE_STRING: append_string(out, value.string->text); break;
    case VALUE_WORD:
        write_names(out, "{\"word\":", value.word->alphabet, value.word->symbols, value.word->length);
        append_member(out, "text", value.string->text);
        text_append_char(out, '}');
        break;
    case VALUE_LIST: return write_items(writer, value.list->items, value.list->count);
    case VALUE_MAP: return write_map(writer, value.map);
    case VALUE_TABLE: return write_table(writer, value.table);
    case VALUE_FUNCTION:
    case VALUE_OBJECT:
    case VALUE_SAMPLE:
    case VALUE_MACHINE: return write_handle(writer, value);
    }
    return true;
}

static bool write_value(ValueWriter *writer, Value value) {
    if (writer->depth == MAX_DEPTH)
        return fail_limit(writer->context, "the value nests more than %d deep, too deep to send", MAX_DEPTH);
    writer->depth++;
    bool written = write_by_type(writer, value);
    writer->depth--;
    return written && keep_going(writer->context) && text_check(writer->context, writer->out);
}

bool append_typed_value(Context *context, Text *out, Handles *handles, Value value) {
    return write_value(&(ValueWriter){context, out, handles}, value);
}

typedef struct {
    Interpreter *interpreter;
    JsonCursor *cursor;
    const Handles *handles;
    int depth;
} ValueReader;

static Value read_value(ValueReader *reader);

static Value read_number_value(JsonCursor *cursor, NumberReading reading) {
    SCOPED_NUMBER Number number = {0};
    return cursor_number(cursor, reading, &number) ? number_value(cursor->context, number) : FAILED;
}

static Value read_member(ValueReader *reader, const char *key) {
    if (strcmp(key, "exact") == 0 || strcmp(key, "float") == 0)
        return read_number_value(reader->cursor, *key == 'e' ? NUMBERS_EXACT : NUMBERS_FLOAT);
    if (strcmp(key, "handle") != 0)
        return read_value(reader);
    const Value *held = read_handle(reader->cursor, reader->handles);
    return held ? value_copy(*held) : FAILED;
}

// The library makes a value of the members.
static Value read_object(ValueReader *reader) {
    Context *context = reader->cursor->context;
    SCOPED(Value) members = map_value(context);
    for (size_t i = 0; !is_failed(members) && cursor_next(reader->cursor, '{', i); i++) {
        Slice name;
        SCOPED_MEMORY char *key =
            cursor_key(reader->cursor, &name) ? duplicate_text(context, name.text, name.length) : NULL;
        if (!key || !map_put(context, &members, key, read_member(reader, key)))
            return FAILED;
    }
    return context_failed(context) ? FAILED : library_call(reader->interpreter, "_from_client", &members, 1);
}

static Value read_by_type(ValueReader *reader) {
    JsonCursor *cursor = reader->cursor;
    Context *context = cursor->context;
    Slice text;
    switch (cursor_peek(cursor)) {
    case '{': return read_object(reader);
    case '"':
        if (!cursor_string(cursor, &text))
            return FAILED;
        return memchr(text.text, 0, text.length) ? FAIL(context, "a string cannot have a zero byte")
                                                 : string_value_sized(context, text.text, text.length);
    case '[': {
        SCOPED(Value) list = list_value(context);
        for (size_t i = 0; !is_failed(list) && cursor_next(cursor, '[', i); i++)
            list_add(context, &list, read_value(reader));
        return context_failed(context) ? FAILED : value_take(&list);
    }
    case 'n':
    case 't':
    case 'f':
        if (cursor_take(cursor, "null"))
            return NIL;
        if (cursor_take(cursor, "true") || cursor_take(cursor, "false"))
            return boolean_value(cursor->next[-2] == 'u');
        return read_number_value(cursor, NUMBERS_AS_WRITTEN);
    default: return read_number_value(cursor, NUMBERS_AS_WRITTEN);
    }
}

// A map takes three levels of JSON.
static Value read_value(ValueReader *reader) {
    if (reader->depth == 3 * MAX_DEPTH) {
        fail_limit(reader->cursor->context, "the value nests more than %d deep", MAX_DEPTH);
        return FAILED;
    }
    reader->depth++;
    Value value = read_by_type(reader);
    reader->depth--;
    return value;
}

Value read_typed_value(Interpreter *interpreter, JsonCursor *cursor, const Handles *handles) {
    return read_value(&(ValueReader){interpreter, cursor, handles});
}
