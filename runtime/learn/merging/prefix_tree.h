// The tree of a sample's prefixes, with their counts: where state merging starts.
#pragma once

#include "runtime/model/sample.h"

// A node stands for a state and for the arc that led to it in the tree. Merging may send that arc elsewhere.
// No arc leads to node 0, the root, so 0 also means "none".
typedef struct {
    Symbol symbol;
    uint32_t next_arc; // Of the same state.
    uint32_t target;
    uint32_t first_arc;
    uint32_t red;  // The state's number in the result, or NO_INDEX while it may still be merged away.
    int32_t label; // 1 if a positive word ends here, -1 if a negative one does, else 0.
    double uses;   // The weight of the words that take the arc,
    double visits; // of those that reach the state,
    double stops;  // and of those that end in it.
} TreeNode;

// Depth first, so a node comes before its children.
typedef VECTOR(TreeNode) PrefixTree;

#define FOR_EACH_TREE_ARC(arc, nodes, state)                                                                 \
    for (uint32_t arc = (nodes)[state].first_arc; (arc) != 0; (arc) = (nodes)[arc].next_arc)

// From every row, in the time that it takes to sort them. It is an error if a word is both positive and
// negative. release(tree->items) frees it.
bool prefix_tree_build(Context *context, PrefixTree *tree, const Sample *sample);
