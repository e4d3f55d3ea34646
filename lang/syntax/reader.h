// The state that the lexer, the parser and their helpers share while they read one source.
#pragma once

#include "lang/syntax/parse.h"

enum { MAX_BRACKET_DEPTH = 1000 };

typedef struct {
    int token; // '(', '[', '{' for a block, TOKEN_MAP or TOKEN_LITERAL; the whole file counts as a block
    Span span;
    int open_heads;  // the if, for and while directly inside it whose block has not begun
    bool in_weight;  // in a literal: between a colon and the end of its expression
    bool in_arc;     // in a literal: between a dash and its arrow
    Span first_word; // the first token of the current statement
} Bracket;

typedef struct {
    Context *context;
    Tree *tree;
    const char *text;
    void *scanner;
    Span token, previous;
    int kind, previous_kind;
    bool failed;
    int depth, depth_before; // brackets open after and before the current token
    Bracket brackets[MAX_BRACKET_DEPTH + 1];
} Reader;

// The next token for the parser, whose span is then `reader->token`.
int next_token(Reader *reader);

// Whether a token of this kind can be the last of an operand.
bool ends_operand(int kind);

// Records the first error of a reading, and returns NULL.
void *refuse(Reader *reader, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
void *refuse_depth(Reader *reader, Span span);

// The lexer itself, and what it asks of tokens.c.
int scan_token(void *yyscanner);
bool expects_labels(const Reader *reader);
// The length of the word at the start of `text`, or else of its first character.
size_t word_length(const char *text);
// `kind` for a word, and otherwise the token that the one character of `text` is.
int word_token(const char *text, int kind);
