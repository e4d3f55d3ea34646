// Reads a regular expression into a tree. docs/acceptors.md has the syntax.
#pragma once

#include "runtime/algebra/regex/regex.h"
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

// The spellings of SIGN_POWER are the digits from 0 to 9, in order, and then ^.
typedef enum {
    SIGN_UNION,
    SIGN_SEQUENCE,
    SIGN_STAR,
    SIGN_PLUS,
    SIGN_ANY,
    SIGN_EMPTY_WORD,
    SIGN_NO_WORD,
    SIGN_POWER,
    SIGN_COUNT
} RegexSign;

// How the textbook dialect spells each sign. A row ends with NULL.
extern const char *const textbook_signs[SIGN_COUNT][12];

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

// An error says at which character the text goes wrong.
bool regex_parse(Context *context, RegexTree *tree, const char *text, size_t length, RegexOptions options);

void regex_tree_clear(RegexTree *tree);
DEFINE_SCOPED_VALUE(RegexTree, regex_tree_clear)
