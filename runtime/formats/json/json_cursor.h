// Walks through JSON. A library's tree would be many times the file's size, round its numbers to doubles and
// forget their lines.
//
//     for (size_t i = 0; cursor_next(cursor, '[', i); i++)
//         if (!cursor_string(cursor, &name))
//             return false;
//     return !context_failed(cursor->context);
//
// Errors get their place from blame_cursor(), once, at the top.
#pragma once

#include "runtime/base/number.h"
#include "runtime/formats/line_reader.h"

// The characters that have a short escape, and the letter of each.
static const char json_escaped[] = "\"\\/\b\f\n\r\t", json_letters[] = "\"\\/bfnrt";

typedef struct {
    Context *context;
    const LineReader *lines;
    const char *next;
    Text decoded;
    const char *unknown; // The first member that cursor_members() passed over.
    bool is_verbatim;    // Strings are not put in NFC.
} JsonCursor;

static inline JsonCursor cursor_at_start(Context *context, const LineReader *lines) {
    return (JsonCursor){context, lines, text_string(&lines->text)};
}

void cursor_clear(JsonCursor *cursor);
DEFINE_SCOPED_VALUE(JsonCursor, cursor_clear)

#define blame_cursor(cursor)                                                                                 \
    blame_line_number((cursor)->context, (cursor)->lines,                                                    \
                      line_reader_line_at((cursor)->lines, (cursor)->next))

// Passes white space, and gives the next character; 0 at the end.
char cursor_peek(JsonCursor *cursor);

// Passes a word such as null, if it comes next.
bool cursor_take(JsonCursor *cursor, const char *word);

// Whether the list ('[') or object ('{') has an item of this index; the items before it have been read.
// After the last, the cursor stands behind the closing bracket. False after an error too.
bool cursor_next(JsonCursor *cursor, char opener, size_t index);

// In NFC, and valid until the next string.
bool cursor_string(JsonCursor *cursor, Slice *string);

// The same for the name of a member, and passes its colon.
bool cursor_key(JsonCursor *cursor, Slice *key);

// A number, or a string that holds a number or fraction. If the file does not say which they are, a string
// or a whole number is exact and any other a float.
typedef enum { NUMBERS_AS_WRITTEN, NUMBERS_AS_IN_TABLE, NUMBERS_EXACT, NUMBERS_FLOAT } NumberReading;

bool cursor_number(JsonCursor *cursor, NumberReading reading, Number *number);

// Only brackets and quotes are matched; whoever reads the value checks the rest.
bool cursor_pass_value(JsonCursor *cursor);

// Passes an object, and stores where the value of each named member starts, or NULL. The names end with
// NULL. After an error, the places found so far are valid.
bool cursor_members(JsonCursor *cursor, const char *const *names, const char **places);

// Goes to a place that cursor_members() found; it is an error if there was none.
bool cursor_enter(JsonCursor *cursor, const char *place, const char *name);

bool cursor_expect_end(JsonCursor *cursor);

// The error that something else comes next. Returns false.
bool cursor_fail_expecting(JsonCursor *cursor, const char *expected);
