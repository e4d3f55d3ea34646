#include "runtime/learn/merging/red_blue.h"

#include <string.h>

#include "runtime/model/builder.h"

bool red_blue_start(Context *context, RedBlue *engine, const Sample *sample, const char *learner) {
    *engine = (RedBlue){.context = context, .learner = learner, .alphabet = sample->alphabet};
    engine->symbol_count = names_count(sample->alphabet);
    return prefix_tree_build(context, &engine->tree, sample) && red_blue_promote(engine, 0);
}

void red_blue_clear(RedBlue *engine) {
    RELEASE_ALL(engine->tree.items, engine->reds.items, engine->slots.items, engine->heaviest.items,
                engine->pending.items, engine->changes.items);
    *engine = (RedBlue){0};
}

static bool is_blue(const RedBlue *engine, uint32_t arc) {
    const TreeNode *node = &engine->tree.items[arc];
    return arc != 0 && node->target == arc && node->red == NO_INDEX;
}

uint32_t red_blue_first(RedBlue *engine) {
    for (; engine->first_open_slot < engine->slots.count; engine->first_open_slot++)
        if (is_blue(engine, engine->slots.items[engine->first_open_slot]))
            return engine->slots.items[engine->first_open_slot];
    return 0;
}

bool red_blue_list(RedBlue *engine, IndexVector *blues) {
    blues->count = 0;
    red_blue_first(engine);
    for (size_t slot = engine->first_open_slot; slot < engine->slots.count; slot++)
        if (is_blue(engine, engine->slots.items[slot]) &&
            !vector_push(engine->context, blues, engine->slots.items[slot]))
            return false;
    return true;
}

static bool count_step(RedBlue *engine) {
    progress(engine->context, "%s: %zu state%s, %zu merge%s", engine->learner, engine->reds.count,
             plural(engine->reds.count), engine->merge_count, plural(engine->merge_count));
    return keep_going(engine->context);
}

static void note_uses(RedBlue *engine, uint32_t state, uint32_t arc) {
    const TreeNode *nodes = engine->tree.items;
    if (engine->is_trial || nodes[state].red == NO_INDEX)
        return;
    double *heaviest = &engine->heaviest.items[nodes[state].red];
    *heaviest = nodes[arc].uses > *heaviest ? nodes[arc].uses : *heaviest;
}

bool red_blue_promote(RedBlue *engine, uint32_t blue) {
    Context *context = engine->context;
    if (!check_state_count(context, engine->reds.count + 1, "the learned automaton") ||
        !vector_reserve(context, &engine->slots, (size_t)engine->symbol_count + 1) ||
        !vector_push(context, &engine->heaviest, 0) || !vector_push(context, &engine->reds, blue))
        return false;
    TreeNode *nodes = engine->tree.items;
    uint32_t *row = engine->slots.items + engine->slots.count;
    memset(row, 0, engine->symbol_count * sizeof *row);
    engine->slots.count += engine->symbol_count;
    nodes[blue].red = (uint32_t)engine->reds.count - 1;
    FOR_EACH_TREE_ARC(arc, nodes, blue) {
        row[nodes[arc].symbol] = arc;
        note_uses(engine, blue, arc);
    }
    return count_step(engine);
}

// Call before changing a node.
static bool remember(RedBlue *engine, uint32_t node) {
    return !engine->is_trial ||
           vector_push(engine->context, &engine->changes, (NodeChange){node, engine->tree.items[node]});
}

static size_t slot_of(const RedBlue *engine, uint32_t state, uint32_t arc) {
    return (size_t)engine->tree.items[state].red * engine->symbol_count + engine->tree.items[arc].symbol;
}

// Hands an arc, with the tree below it, to a state that has none for its symbol.
static bool graft(RedBlue *engine, uint32_t state, uint32_t arc) {
    TreeNode *nodes = engine->tree.items;
    if (!remember(engine, state) || !remember(engine, arc))
        return false;
    nodes[arc].next_arc = nodes[state].first_arc;
    nodes[state].first_arc = arc;
    if (nodes[state].red == NO_INDEX)
        return true;
    size_t slot = slot_of(engine, state, arc);
    engine->slots.items[slot] = arc;
    note_uses(engine, state, arc);
    if (!engine->is_trial && slot < engine->first_open_slot)
        engine->first_open_slot = slot;
    return true;
}

static bool fold_pair(RedBlue *engine, NodePair pair) {
    TreeNode *nodes = engine->tree.items;
    if (!remember(engine, pair.kept))
        return false;
    nodes[pair.kept].visits += nodes[pair.folded].visits;
    nodes[pair.kept].stops += nodes[pair.folded].stops;
    if (nodes[pair.kept].label == 0)
        nodes[pair.kept].label = nodes[pair.folded].label;
    for (uint32_t arc = nodes[pair.folded].first_arc, next = 0; arc != 0; arc = next) {
        next = nodes[arc].next_arc;
        uint32_t twin = red_blue_arc(engine, pair.kept, nodes[arc].symbol);
        if (twin == 0) {
            if (!graft(engine, pair.kept, arc))
                return false;
            continue;
        }
        if (!remember(engine, twin) ||
            !vector_push(engine->context, &engine->pending, (NodePair){nodes[twin].target, arc}))
            return false;
        nodes[twin].uses += nodes[arc].uses;
        note_uses(engine, pair.kept, twin);
    }
    return keep_going(engine->context);
}

static bool fold(RedBlue *engine, NodePair pair, FoldObserver observe, void *data, bool *completed) {
    engine->pending.count = 0;
    if (!remember(engine, pair.folded) || !vector_push(engine->context, &engine->pending, pair))
        return false;
    engine->tree.items[pair.folded].target = pair.kept;
    *completed = true;
    while (engine->pending.count > 0 && *completed) {
        NodePair next = engine->pending.items[--engine->pending.count];
        *completed = observe == NULL || observe(engine, next, data);
        if (*completed && !fold_pair(engine, next))
            return false;
    }
    return true;
}

bool red_blue_merge(RedBlue *engine, NodePair pair) {
    bool completed = false;
    engine->merge_count++;
    return fold(engine, pair, NULL, NULL, &completed) && count_step(engine);
}

bool red_blue_try(RedBlue *engine, NodePair pair, FoldObserver observe, void *data, bool *completed) {
    engine->is_trial = true;
    bool succeeded = fold(engine, pair, observe, data, completed);
    engine->is_trial = false;
    while (engine->changes.count > 0) {
        const NodeChange *change = &engine->changes.items[--engine->changes.count];
        TreeNode *node = &engine->tree.items[change->node];
        if (node->red != NO_INDEX && node->first_arc != change->before.first_arc)
            engine->slots.items[slot_of(engine, change->node, node->first_arc)] = 0;
        *node = change->before;
    }
    return succeeded && keep_going(engine->context);
}

Automaton *red_blue_dfa(const RedBlue *engine) {
    Context *context = engine->context;
    const TreeNode *nodes = engine->tree.items;
    Number one = number_integer(1);
    SCOPED(Builder) builder = {.weights = WEIGHTS_NONE};
    if (!builder_add_start(context, &builder, 0, one))
        return NULL;
    for (State state = 0; state < engine->reds.count; state++) {
        uint32_t node = engine->reds.items[state];
        if (nodes[node].label > 0 && !builder_add_final(context, &builder, state, one))
            return NULL;
        FOR_EACH_TREE_ARC(arc, nodes, node)
            if (!builder_add_arc(context, &builder, state, nodes[arc].symbol, nodes[nodes[arc].target].red,
                                 one))
                return NULL;
    }
    return builder_finish(context, &builder, engine->alphabet);
}
