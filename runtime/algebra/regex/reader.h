// The small parts of a regular expression: white space, symbols and classes, and errors that show their
// place.
#pragma once

#include "runtime/algebra/regex/parse.h"

typedef struct {
    Context *context;
    RegexTree *tree;
    bool has_alphabet;
    const char *text, *next, *end; // In NFC, and zero-terminated.
    uint32_t open_groups;
    bool has_warned, is_textbook;
    bool is_usual;             // It has a sign that books with + for union do not use.
    const char *doubtful_plus; // The first + that may be meant as in the other dialect.
} RegexReader;

// Records an error about the text at `place`. Returns false.
bool regex_fail(const RegexReader *reader, const char *place, const char *format, ...) PRINTF_LIKE(3);

// Only the first warning about a regex is given.
void regex_warn(RegexReader *reader, const char *place, const char *format, ...) PRINTF_LIKE(3);

// The warnings of slips.c: for a symbol about to be read, and for an ε or a + just read.
void regex_check_symbol(RegexReader *reader, const char *place);
void regex_check_empty_word(RegexReader *reader, const char *place);
void regex_check_plus(RegexReader *reader, const char *place);
void regex_warn_of_plus(RegexReader *reader, const char *place);

// Skips white space, and gives the next byte, or 0 at the end.
char regex_peek(RegexReader *reader);

// Skips white space, and then the character if it is next.
bool regex_accept(RegexReader *reader, char character);

// Skips a sign such as ε if it is next, and is not the start of a declared symbol.
bool regex_accept_sign(RegexReader *reader, const char *sign);

// In the textbook dialect, skips any spelling of the sign, and gives its position in the table; or else -1.
int regex_accept_textbook(RegexReader *reader, RegexSign sign);

// Reads one symbol, a class or a dot, and adds what it matches to the tree's symbols.
bool regex_read_symbols(RegexReader *reader);
