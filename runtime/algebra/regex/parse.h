// Reads a regular expression into a tree. docs/acceptors.md has the syntax.
#pragma once

#include "runtime/base/arena.h"
#include "runtime/model/word.h"

enum { REGEX_MAX_DEPTH = 1000 };

#define REGEX_UNBOUNDED UINT32_MAX

// The characters that stand for themselves only after a backslash or in quotes, outside and inside [ ].
#define REGEX_SPECIALS "|*+?(){}[].\\\"^$"
#define REGEX_CLASS_SPECIALS "[]\\\"-"

#define REGEX_EMPTY_WORD "ε"
#define REGEX_EMPTY_WORD_TOO "λ"
#define REGEX_NO_WORD "∅"

typedef enum { REGEX_SYMBOLS, REGEX_SEQUENCE, REGEX_CHOICE, REGEX_REPEAT } RegexKind;

typedef struct RegexNode {
    RegexKind kind;
    struct RegexNode *first, *next; // Its first part, and the part after it in its parent.
    uint32_t min, max;              // Of a repeat.
    size_t begin, end;              // Its share of the tree's symbols, any one of which it matches.
    uint32_t depth;
} RegexNode;

// One that is all zeros is empty.
typedef struct {
    Arena arena;
    RegexNode *root;
    Names *alphabet; // The declared one, or else the symbols in order of appearance.
    IndexVector symbols;
} RegexTree;

// The alphabet is optional. An error says at which character the text goes wrong.
bool regex_parse(Context *context, RegexTree *tree, const char *text, size_t length, const Names *alphabet);

void regex_tree_clear(RegexTree *tree);
DEFINE_SCOPED_VALUE(RegexTree, regex_tree_clear)
