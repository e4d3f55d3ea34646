#include "runtime/formats/json/json_cursor.h"

#include <jansson.h>

#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/rows/notation.h"

void cursor_clear(JsonCursor *cursor) {
    text_clear(&cursor->decoded);
}

char cursor_peek(JsonCursor *cursor) {
    while (is_blank(*cursor->next) || *cursor->next == '\n')
        cursor->next++;
    return *cursor->next;
}

bool cursor_fail_expecting(JsonCursor *cursor, const char *expected) {
    if (cursor_peek(cursor) == '\0') {
        fail(cursor->context, "the JSON ends where %s should come", expected);
        return hint(cursor->context, "the file may be cut off");
    }
    size_t length = 1 + strcspn(cursor->next + 1, ",]}\n");
    return fail(cursor->context, "expected %s, but found %s", expected,
                slice_brief((Slice){cursor->next, length}).text);
}

static bool take_character(JsonCursor *cursor, char character) {
    bool found = cursor_peek(cursor) == character;
    cursor->next += found;
    return found;
}

bool cursor_take(JsonCursor *cursor, const char *word) {
    bool found = cursor_peek(cursor) == word[0] && strncmp(cursor->next, word, strlen(word)) == 0;
    cursor->next += found ? strlen(word) : 0;
    return found;
}

bool cursor_next(JsonCursor *cursor, char opener, size_t index) {
    bool is_list = opener == '[';
    if (index == 0 && !take_character(cursor, opener))
        return cursor_fail_expecting(cursor, is_list ? "a list" : "an object");
    if (!keep_going(cursor->context) || take_character(cursor, is_list ? ']' : '}'))
        return false;
    return index == 0 || take_character(cursor, ',') ||
           cursor_fail_expecting(cursor, is_list ? "a comma or ]" : "a comma or }");
}

// Passes a string, quotes and all. `*is_plain` tells whether it is ASCII with no escape.
static inline bool pass_string(JsonCursor *cursor, bool *is_plain) {
    const char *end = cursor->next + 1;
    bool plain = true;
    for (; *end != '"'; end++) {
        if (*end >= ' ' && *end <= '~' && *end != '\\')
            continue;
        plain = false;
        end += *end == '\\';
        if (*end == '\0' || *end == '\n') {
            cursor->next = end;
            return *end == '\0' ? cursor_fail_expecting(cursor, "a closing quote")
                                : fail(cursor->context, "this string is not closed");
        }
    }
    cursor->next = end + 1;
    *is_plain = plain;
    return true;
}

static bool decode_string(JsonCursor *cursor, Slice quoted) {
    text_truncate(&cursor->decoded, 0);
    if (!slice_has(quoted, '\\'))
        return unicode_append_normalized(cursor->context, &cursor->decoded, quoted.text + 1,
                                         quoted.length - 2);
    // jansson overruns its buffer if an allocation fails, so the room that it may need is checked first.
    if (memory_in_use() + 4 * quoted.length > memory_limit())
        return fail_out_of_memory(cursor->context);
    json_t *string = json_loadb(quoted.text, quoted.length, JSON_DECODE_ANY, NULL);
    if (string == NULL)
        return fail(cursor->context, "the string %s is not valid JSON, or holds a zero",
                    slice_brief(quoted).text);
    bool decoded = unicode_append_normalized(cursor->context, &cursor->decoded, json_string_value(string),
                                             json_string_length(string));
    json_decref(string);
    return decoded;
}

bool cursor_string(JsonCursor *cursor, Slice *string) {
    if (cursor_peek(cursor) != '"')
        return cursor_fail_expecting(cursor, "a string");
    const char *start = cursor->next;
    bool is_plain = false;
    if (!pass_string(cursor, &is_plain))
        return false;
    Slice quoted = {start, (size_t)(cursor->next - start)};
    if (!is_plain && !decode_string(cursor, quoted))
        return false;
    *string = is_plain ? (Slice){start + 1, quoted.length - 2} : slice_of_text(&cursor->decoded);
    return true;
}

bool cursor_number(JsonCursor *cursor, NumberReading reading, Number *number) {
    bool is_string = cursor_peek(cursor) == '"';
    Slice text = {cursor->next, strspn(cursor->next, "0123456789+-.eE")};
    if (is_string ? !cursor_string(cursor, &text)
                  : text.length == 0 && !cursor_fail_expecting(cursor, "a number"))
        return false;
    cursor->next += is_string ? 0 : text.length;
    bool is_exact =
        reading == NUMBERS_EXACT ||
        (reading == NUMBERS_AS_WRITTEN && (is_string || strspn(text.text, "-0123456789") == text.length));
    if (!(reading == NUMBERS_AS_IN_TABLE
              ? read_decimal(text, number)
              : (is_exact ? number_parse : number_parse_float)(text.text, text.length, number)))
        return fail(cursor->context, "%s is not a number", slice_brief(text).text);
    return keep_going(cursor->context);
}

// Only brackets and quotes are matched; whoever reads the value checks the rest.
static bool pass_value(JsonCursor *cursor) {
    char first = cursor_peek(cursor);
    if (strchr(",]}", first))
        return cursor_fail_expecting(cursor, "a value");
    if (strchr("[{\"", first) == NULL) {
        cursor->next += strcspn(cursor->next, ",]} \t\n");
        return true;
    }
    size_t depth = 0;
    bool is_plain = false;
    do {
        char next = *cursor->next;
        if (next == '\0')
            return cursor_fail_expecting(cursor, "a closing bracket");
        if (next != '"')
            cursor->next++;
        else if (!pass_string(cursor, &is_plain))
            return false;
        depth += next == '[' || next == '{';
        depth -= next == ']' || next == '}';
    } while (depth > 0 && keep_going(cursor->context));
    return depth == 0;
}

bool cursor_key(JsonCursor *cursor, Slice *key) {
    return cursor_string(cursor, key) &&
           (take_character(cursor, ':') || cursor_fail_expecting(cursor, "a colon"));
}

static bool pass_member(JsonCursor *cursor, const char *const *names, const char **places) {
    Slice key;
    if (!cursor_key(cursor, &key))
        return false;
    size_t index = 0;
    while (names[index] && !slice_is(key, names[index]))
        index++;
    if (names[index] && places[index])
        return fail(cursor->context, "%s is given twice", slice_brief(key).text);
    if (names[index])
        places[index] = cursor->next;
    else if (cursor->unknown == NULL)
        cursor->unknown = cursor->next;
    return pass_value(cursor);
}

bool cursor_members(JsonCursor *cursor, const char *const *names, const char **places) {
    for (size_t i = 0; names[i]; i++)
        places[i] = NULL;
    for (size_t i = 0; cursor_next(cursor, '{', i); i++)
        if (!pass_member(cursor, names, places))
            return false;
    return !context_failed(cursor->context);
}

bool cursor_enter(JsonCursor *cursor, const char *place, const char *name) {
    if (place == NULL)
        return fail(cursor->context, "the member \"%s\" is missing", name);
    cursor->next = place;
    return true;
}

bool cursor_expect_end(JsonCursor *cursor) {
    return cursor_peek(cursor) == '\0' || cursor_fail_expecting(cursor, "the end of the file");
}
