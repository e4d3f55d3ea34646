// The tokens of the language of Graphviz. Its grammar is in stdlib/dot_graph.pfa.
#pragma once

#include "runtime/formats/line_reader.h"

// A name or numeral, a string with its quotes, an HTML string with its outer brackets, or punctuation.
// It is empty at the end of the file.
typedef struct {
    Slice token;
    size_t line_number;
} DotLexer;

DotLexer dot_lexer_start(const LineReader *lines);
void dot_lexer_advance(DotLexer *lexer);

// Passes a name, or strings with + between them, and appends the text that Graphviz would show, with "\n"
// between its lines. False at punctuation.
bool dot_lexer_take_name(DotLexer *lexer, Text *out);

// Whether the text opens a directed graph.
bool looks_like_dot(const LineReader *lines);
