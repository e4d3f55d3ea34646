// Text fitted to a width.
#pragma once

#include "lang/value/value.h"

// The width of the terminal that a stream goes to, or 0 if it goes to none or the width is unknown.
size_t terminal_columns(int descriptor);

typedef struct {
    size_t width;
    size_t column;           // Where the first line goes on from.
    size_t indent;           // Of the other lines.
    const char *never_first; // Characters that must not start a line, or NULL.
    bool is_code;            // It breaks only after a comma, and never inside a string.
} Wrapping;

// Breaks the text at blanks and newlines, and ends it with a newline. A word that is too long is not split.
// Colour codes take no room.
void append_wrapped(Text *out, const char *text, size_t length, Wrapping wrapping);

// The text of a value, for a terminal of that many columns: a working breaks between words, and a list, a map
// or a sample between items, so that it can still be pasted.
void append_fitted_value(Text *out, const char *text, Value value, size_t columns);

// Diagnostics, for a terminal of that many columns: sentences break between words, and a line of source that
// is too long is cut around its mark, which would otherwise point at the wrong place.
void append_fitted_diagnostics(Text *out, const char *text, size_t columns);
