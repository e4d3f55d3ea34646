// The engine of every state-merging learner (Lang, Pearlmutter and Price 1998). Red states are those of the
// result. A blue state is a child of a red one, and the root of a tree. A learner either promotes it to red
// or merges it with a red state, which folds its tree into the automaton.
//
// A fold costs the nodes that it removes, so all the merges that are kept are linear in the sample together.
// Nothing recurses.
#pragma once

#include "runtime/learn/merging/prefix_tree.h"
#include "runtime/model/automaton.h"

// A state of the automaton, and a node of the blue tree that a merge would fold into it.
typedef struct {
    uint32_t kept, folded;
} NodePair;

typedef struct {
    uint32_t node;
    TreeNode before;
} NodeChange;

typedef struct {
    Context *context;
    const char *learner;
    const Names *alphabet;
    uint32_t symbol_count;
    PrefixTree tree;
    IndexVector reds; // Their nodes, in order of promotion.
    // The arc of red state r for symbol s, or 0, is in slot r * symbol_count + s.
    IndexVector slots;
    FloatVector heaviest;   // For each red state, the most uses of any of its arcs. Trials leave it alone.
    size_t first_open_slot; // No slot before it leads to a blue state.
    size_t merge_count;

    VECTOR(NodePair) pending; // A stack for folds, which tests may use between them.
    VECTOR(NodeChange) changes;
    bool is_trial;
} RedBlue;

// Builds the prefix tree, and makes its root red. The sample must outlive the engine.
bool red_blue_start(Context *context, RedBlue *engine, const Sample *sample, const char *learner);
void red_blue_clear(RedBlue *engine);
DEFINE_SCOPED_VALUE(RedBlue, red_blue_clear)

// The arc of a state for a symbol, or 0.
static inline uint32_t red_blue_arc(const RedBlue *engine, uint32_t state, Symbol symbol) {
    const TreeNode *nodes = engine->tree.items;
    if (nodes[state].red != NO_INDEX)
        return engine->slots.items[(size_t)nodes[state].red * engine->symbol_count + symbol];
    FOR_EACH_TREE_ARC(arc, nodes, state)
        if (nodes[arc].symbol == symbol)
            return arc;
    return 0;
}

// The blue states, by the number of their parent and then by symbol.
bool red_blue_list(RedBlue *engine, IndexVector *blues);

// The first of those, or 0 when the automaton is complete.
uint32_t red_blue_first(RedBlue *engine);

bool red_blue_promote(RedBlue *engine, uint32_t blue);
bool red_blue_merge(RedBlue *engine, NodePair pair);

// Is shown each pair of a fold before the two become one, and ends the fold by returning false.
typedef bool (*FoldObserver)(const RedBlue *engine, NodePair pair, void *data);

// Merges under the eyes of the observer, and then undoes it. `*completed` is whether the observer let the
// fold finish.
bool red_blue_try(RedBlue *engine, NodePair pair, FoldObserver observe, void *data, bool *completed);

// The red states as a DFA, once none is blue. A state is final if a positive word ends in it.
Automaton *red_blue_dfa(const RedBlue *engine);
