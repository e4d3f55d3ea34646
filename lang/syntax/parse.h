// From source text to a syntax tree, in time and memory linear in the text.
#pragma once

#include "lang/syntax/tree.h"
#include "runtime/base/arena.h"

// One that is all zeros is empty.
typedef struct {
    Source source;
    Arena arena;
    Node *root;      // A block.
    Span error_span; // After a failure, the place of the error.
    bool unfinished; // After a failure, whether more lines could mend it.
} Tree;

// Copies the text into `tree->source` and parses it. Clear the tree afterwards, whatever the result.
bool parse(Context *context, Tree *tree, const char *name, const char *text, size_t length);

void tree_clear(Tree *tree);
DEFINE_SCOPED_VALUE(Tree, tree_clear)
