// The distinct contexts of a sample: the sets of features that hold at some position of some word.
//
// One position differs from the next in few features, so each context is stored as the changes from the one
// that first led to it, or from an early one after the same symbol if that is closer. That makes a tree, and
// a sum over the features of every context costs only as much as the changes. The contexts are in preorder,
// and the root is the start of a word.
#pragma once

#include "runtime/learn/fit/basis.h"

typedef struct {
    double weight; // Of all its positions.
    uint32_t parent, depth;
    // In `changes`, the features that begin to hold start at `gained`, and those that cease to at `lost`.
    // They end where the next context's start; one more than `count` is stored to say so.
    uint32_t gained, lost;
} ContextNode;

typedef struct {
    ContextNode *nodes;
    uint32_t *changes;
    uint32_t count, height; // The height counts the root.
} ContextTree;

bool context_tree_find(Context *context, const FeatureBasis *basis, ContextTree *tree);
void context_tree_clear(ContextTree *tree);
