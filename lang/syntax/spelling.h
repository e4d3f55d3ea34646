// How names, strings and the labels of a literal are spelled, both ways, and which name a slip was meant for.
#pragma once

#include "lang/syntax/source.h"
#include "runtime/base/names.h"

// The reserved words, or those that start a declaration in a literal, in turn; and then NULL.
const char *reserved_word(size_t index);
const char *declaration_word(size_t index);

// The length of the letters, digits, underscores and trailing primes at the start of zero-terminated text.
size_t name_length(const char *text);
size_t character_length(const char *text);

// Whether the text can stand without quotes as a name, or as a state or symbol of a literal.
bool is_bare_name(const char *text);
bool is_bare_label(const char *text);

// Whether the text, unquoted between the dash and the arrow of an arc, means an ε-transition.
bool is_epsilon(const char *text);

// What literals warn of: another name for ε, and an alphabet in which each symbol of several
// characters could be a list that lacks its commas.
bool looks_like_epsilon(const char *text);
bool long_symbols_look_like_lists(const Names *alphabet);

// Appends the text in double quotes, with the escapes that read back as it.
void append_quoted(Text *out, const char *text, size_t length);

// Appends what the string token at `*span` stands for. After a wrong escape, `*span` is its place.
bool append_unquoted(Context *context, Text *out, const char *source, Span *span);

static inline bool is_quoted(const char *source, Span span) {
    return source[span.start] == '"' || source[span.start] == '\'';
}

// Replaces `out` with a state or symbol of a literal, unquoted and in NFC.
bool read_label(Context *context, Text *out, const char *source, Span *span);

// Finds the candidate that a wrong word most likely stands for: start with `{.word = wrong}`, offer each
// candidate, and read `best`, which stays NULL if none is close.
typedef struct {
    const char *word;
    const char *best;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
