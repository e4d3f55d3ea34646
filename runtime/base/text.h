// A growing string. One that is all zeros is empty. A failed allocation is remembered, so that a writer
// appends without checks and calls text_check() once.
#pragma once

#include <stdarg.h>

#include "runtime/base/memory.h"

typedef struct {
    char *bytes; // Zero-terminated, or NULL while empty.
    size_t length, capacity;
    bool failed;
} Text;

void text_append(Text *text, const char *string);
void text_append_bytes(Text *text, const char *bytes, size_t length);
void text_append_char(Text *text, char character);
void text_append_repeated(Text *text, char character, size_t count);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments);

// Room for `extra` bytes and a terminator at the end, or NULL. The caller then raises `length`.
char *text_reserve(Text *text, size_t extra);

// Cuts the text to `length` bytes and keeps its memory.
void text_truncate(Text *text, size_t length);

static inline const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

// False, with the error set, if anything could not be appended.
bool text_check(Context *context, const Text *text);

void text_clear(Text *text);
DEFINE_SCOPED_VALUE(Text, text_clear)

// "" for one and "s" for any other count.
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
