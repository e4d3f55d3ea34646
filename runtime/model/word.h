// Symbols, states and words as the runtime sees them: indices.
#pragma once

#include "runtime/base/names.h"
#include "runtime/base/text.h"

typedef uint32_t Symbol;
typedef uint32_t State;

// Both sort after every true symbol.
#define EMPTY_MOVE (UINT32_MAX - 2)
#define END_OF_WORD (UINT32_MAX - 1)

// In place of a length that words must have.
#define ANY_LENGTH SIZE_MAX

// How stopping is named in tables and maps. It is never a symbol.
#define END_OF_WORD_NAME "<end>"

// A borrowed view. Beside a machine, an index past its alphabet is a symbol that it lacks.
typedef struct {
    const Symbol *symbols;
    size_t length;
} Word;

// Words, and other runs of indices, as the keys of a table. A stored one is valid until the next addition.
static inline uint32_t key_table_add_word(Context *context, KeyTable *table, Word word) {
    return key_table_add(context, table, word.symbols, word.length * sizeof(Symbol));
}

static inline Word key_table_word(const KeyTable *table, uint32_t index) {
    return (Word){key_table_key(table, index), key_table_key_size(table, index) / sizeof(Symbol)};
}

// A symbol's text, or the name of stopping or of an empty move.
const char *symbol_name(const Names *alphabet, Symbol symbol);

// False, with the error set, if the text cannot be a symbol.
bool check_symbol_text(Context *context, const char *text, size_t length);

// Runs the symbols together if every symbol of the alphabet is one character, and spaces them otherwise.
void word_append(Text *text, const Names *alphabet, Word word);

// For a message: in quotes, and cut short if it is long.
typedef struct {
    char text[160];
} BriefWord;

BriefWord word_brief(const Names *alphabet, Word word);
