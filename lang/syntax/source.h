// Source text, and places in it.
#pragma once

#include <string.h>

#include "runtime/base/text.h"

// The bytes from `start` up to `end`.
typedef struct {
    uint32_t start, end;
} Span;

typedef struct {
    char *name; // As errors show it: a path, or "<stdin>".
    char *text; // Zero-terminated, with no byte order mark.
    size_t length;
} Source;

// Both count from 1; columns are code points.
typedef struct {
    size_t line, column;
} Position;

// Copies the name and the text.
bool source_create(Context *context, Source *source, const char *name, const char *text, size_t length);
void source_clear(Source *source);

// It reads the text from the start, so keep it for errors.
Position source_position(const Source *source, uint32_t offset);
uint32_t source_line_start(const Source *source, uint32_t offset);

// Appends the `##` lines that stand right above the line of `offset`, without their marks.
void source_append_help(Text *out, const Source *source, uint32_t offset);

// Appends the whole of a file, or of standard input if `path` is NULL. A zero byte, which no script has,
// may end it early.
bool read_script(Context *context, const char *path, Text *out);

static inline size_t span_length(Span span) {
    return span.end - span.start;
}

static inline bool span_is(const char *text, Span span, const char *word) {
    size_t length = span_length(span);
    return text[span.start] == word[0] && strncmp(text + span.start, word, length) == 0 && !word[length];
}

// The arguments of "%.*s" for a span.
#define SPAN_TEXT(text, span) (int)span_length(span), (text) + (span).start
