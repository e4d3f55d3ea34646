// The distinct situations of a sample: the sets of traits that hold at some position of some word.
//
// One position differs from the next in few traits, so each situation is stored as the changes from the one
// that first led to it, or from an early one after the same symbol if that is closer. That makes a tree, and
// a sum over the traits of every situation costs only as much as the changes. The situations are in preorder,
// and the root is the start of a word.
#pragma once

#include "runtime/learn/fit/basis.h"

typedef struct {
    double weight; // Of all its positions.
    uint32_t parent, depth;
    // In `changes`, the traits that begin to hold start at `gained`, and those that cease to at `lost`.
    // They end where the next situation's start; one more than `count` is stored to say so.
    uint32_t gained, lost;
} Situation;

typedef struct {
    Situation *situations;
    uint32_t *changes;
    uint32_t count, height; // The height counts the root.
} SituationTree;

bool situation_tree_find(Context *context, const TraitBasis *basis, SituationTree *tree);
void situation_tree_clear(SituationTree *tree);

static inline size_t situation_tree_change_count(const SituationTree *tree) {
    return tree->situations[tree->count].gained;
}
