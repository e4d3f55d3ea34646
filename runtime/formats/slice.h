// A borrowed piece of text, which is not zero-terminated. Blanks are spaces and tabs.
#pragma once

#include <string.h>

#include "runtime/base/text.h"

typedef struct {
    const char *text;
    size_t length;
} Slice;

static inline Slice slice_of(const char *string) {
    return (Slice){string, strlen(string)};
}

static inline Slice slice_of_text(const Text *text) {
    return (Slice){text_string(text), text->length};
}

// What follows the first `count` bytes.
static inline Slice slice_after(Slice slice, size_t count) {
    return (Slice){slice.text + count, slice.length - count};
}

static inline bool slice_equal(Slice a, Slice b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool slice_is(Slice slice, const char *string) {
    return slice_equal(slice, slice_of(string));
}

static inline bool slice_starts_with(Slice slice, const char *prefix) {
    return slice.length >= strlen(prefix) && memcmp(slice.text, prefix, strlen(prefix)) == 0;
}

static inline bool slice_has(Slice slice, char character) {
    return memchr(slice.text, character, slice.length) != NULL;
}

static inline bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline void text_append_slice(Text *text, Slice slice) {
    text_append_bytes(text, slice.text, slice.length);
}

// Takes a line, without its newline, off a zero-terminated text.
static inline Slice slice_take_line(const char **text) {
    Slice line = {*text, strcspn(*text, "\n")};
    *text += line.length + (line.text[line.length] == '\n');
    return line;
}

// Equal but for the case of ASCII letters.
bool slice_is_like(Slice slice, const char *string);

// The same for any of the strings, which end with NULL.
bool slice_is_among(Slice slice, const char *const *strings);

// A hyphen, or the minus sign or dash that a word processor turns it into.
bool slice_is_minus(Slice slice);

// Without the white space at both ends, no-break spaces included.
Slice slice_trim(Slice slice);

// Takes the next run of characters between blanks off `*rest`. False if there is none.
bool slice_next_field(Slice *rest, Slice *field);

// Stores the first `capacity` fields, and returns how many there are in all.
size_t slice_split(Slice slice, Slice *fields, size_t capacity);

// False unless it is nothing but digits, and below 10^18. Where sizes have 32 bits, it stops at 2^31.
bool slice_to_count(Slice slice, size_t *count);

// For a message: in quotes, and cut short if it is long.
typedef struct {
    char text[80];
} BriefSlice;

BriefSlice slice_brief(Slice slice);
