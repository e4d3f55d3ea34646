// How a word is shown, and how that text is read back.
//
// Where spaces separate the symbols, one that holds white space stands in double quotes: `"send mail" pay`.
// In such a word so does each symbol that holds a quote. Inside quotes a backslash comes before a quote, a
// backslash, and white space at either end, so that the tokens of `he said " yes "` are never taken for one.
#pragma once

#include "runtime/model/word.h"

typedef enum {
    WORD_JOINED,      // Every symbol of the alphabet is one character.
    WORD_SPACED,      //
    WORD_SPACED_OPEN, // It looks the same, but a symbol starts with a quote that a later one could close.
    WORD_QUOTED,      // Quotes around the symbols that need them.
    WORD_ALL_QUOTED,  // Never needed for reading back, but it tells the symbol ab from a, b.
} WordStyle;

// Whether spaces separate its symbols and also stand inside one. Linear time.
bool has_spaced_symbol(const Names *alphabet);

// The style of a word that had the given one, once these symbols have been added to it.
WordStyle word_style_after(WordStyle style, const Names *alphabet, Word more);

static inline WordStyle word_style(const Names *alphabet, Word word) {
    return word_style_after(alphabet->has_long_names ? WORD_SPACED : WORD_JOINED, alphabet, word);
}

void word_show_in_style(Text *text, const Names *alphabet, Word word, WordStyle style);

static inline void word_show(Text *text, const Names *alphabet, Word word) {
    word_show_in_style(text, alphabet, word, word_style(alphabet, word));
}

// The length of the quoted symbol at the start of the text, or 0 if none stands there.
size_t quoted_symbol_length(const char *text, size_t length);

// Replaces `out` with the symbol that such a piece of text stands for.
void unquote_symbol(Text *out, const char *text, size_t length);

// Whether the text has a quoted symbol, and no quote outside one.
bool is_quoted_word(const char *text, size_t length);
