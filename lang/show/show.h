// Values as text.
#pragma once

#include "lang/value/value.h"

typedef enum {
    SHOW_PRINTED,  // As print() and str() have it: a string bare, a machine as its whole literal.
    SHOW_ECHOED,   // As the top level has it: a string quoted, a large machine or sample summed up.
    SHOW_TERMINAL, // The same, with huge numbers and long strings, lists and tables cut short.
    SHOW_READABLE, // The same, with the numbers and tables of readable.h.
    SHOW_INLINE,   // On one line, as an item of a list.
} ShowStyle;

// How deep lists, maps and tables may nest and still be shown or compared.
enum { MAX_VALUE_DEPTH = 5000 };

// Appends no final newline. It fails if memory runs out, on Ctrl-C, and past MAX_VALUE_DEPTH.
bool show_value(Context *context, Text *out, Value value, ShowStyle style);

// For a message: on one line, and cut short if it is long.
typedef struct {
    char text[88];
} BriefValue;

BriefValue value_brief(Value value);
