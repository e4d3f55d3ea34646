#include "runtime/learn/fit/tree.h"

#include <string.h>

#include "runtime/learn/fit/index_set.h"

// A set of features is known by the exclusive or of 128 random bits for each.
typedef __uint128_t Signature;

// Trying an anchor may cost this many times the changes that it could save. It only affects speed.
enum { ANCHOR_EFFORT = 4 };

typedef struct {
    IndexVector movers;   // The factors that the symbol ever moves,
    IndexVector starters; // and those that it moves at their start.
    // Of the contexts that it has led to, the one nearest to the root, and how that differs from the root.
    uint32_t anchor;
    IndexVector anchor_toggled;
} SymbolFacts;

typedef struct {
    const FeatureBasis *basis;
    SymbolFacts *symbols;
    Signature *marks; // For each feature.
    State *states;    // For each factor.
    IndexSet started; // The factors that are not at their start.
    IndexSet toggled; // The features that hold now or at the root, but not both.
    IndexSet difference;
    IndexVector candidates, gained, lost;
    Signature signature;
    KeyTable signatures;
    VECTOR(ContextNode) found; // In order of arrival.
    IndexVector changes;
} WordWalk;

DEFINE_CLEANUP(WordWalk, walk) {
    for (Symbol symbol = 0; walk->symbols && symbol < names_count(walk->basis->structure->alphabet);
         symbol++) {
        SymbolFacts *facts = &walk->symbols[symbol];
        RELEASE_ALL(facts->movers.items, facts->starters.items, facts->anchor_toggled.items);
    }
    RELEASE_ALL(walk->symbols, walk->marks, walk->states, walk->started.members, walk->toggled.members,
                walk->difference.members, walk->candidates.items, walk->gained.items, walk->lost.items,
                walk->found.items, walk->changes.items);
    key_table_clear(&walk->signatures);
}

static bool list_movers(Context *context, WordWalk *walk, uint32_t index) {
    const Structure *structure = walk->basis->structure;
    const Factor *factor = &structure->factors.items[index];
    SCOPED_MEMORY bool *moves = ALLOCATE(context, (size_t)view_stop(factor->view) + 1, bool);
    if (moves == NULL)
        return false;
    for (size_t i = 0; i < factor->steps.count; i++)
        moves[factor->steps.items[i].event] |= factor->steps.items[i].target != factor->steps.items[i].source;
    for (Symbol symbol = 0; symbol < names_count(structure->alphabet); symbol++) {
        if (!moves[view_value(factor->view, symbol)])
            continue;
        uint32_t first = factor_find_step(factor, 0, view_value(factor->view, symbol));
        bool starts = first != NO_INDEX && factor->steps.items[first].target != 0;
        if (!vector_push(context, &walk->symbols[symbol].movers, index) ||
            (starts && !vector_push(context, &walk->symbols[symbol].starters, index)))
            return false;
    }
    return keep_going(context);
}

// Adds the context that the pending changes lead to from the parent.
static bool add_node(Context *context, WordWalk *walk, uint32_t parent) {
    size_t start = walk->changes.count;
    if (start + walk->gained.count + walk->lost.count >= NO_INDEX)
        return fail_limit(context, "the sample is too large for a class of this many factors");
    ContextNode node = {0, parent, parent == NO_INDEX ? 0 : walk->found.items[parent].depth + 1,
                        (uint32_t)start, (uint32_t)(start + walk->gained.count)};
    return vector_push(context, &walk->found, node) &&
           index_vector_append(context, &walk->changes, walk->gained.items, walk->gained.count) &&
           index_vector_append(context, &walk->changes, walk->lost.items, walk->lost.count);
}

// Replaces the pending changes by those from the anchor, if they are fewer.
static bool try_anchor(WordWalk *walk, const IndexVector *anchor_toggled) {
    IndexSet *difference = &walk->difference;
    difference->count = 0;
    for (uint32_t i = 0; i < walk->toggled.count; i++)
        index_set_add(difference, walk->toggled.members[i]);
    for (size_t i = 0; i < anchor_toggled->count; i++)
        index_set_toggle(difference, anchor_toggled->items[i]);
    if (difference->count >= walk->gained.count + walk->lost.count)
        return false;
    walk->gained.count = walk->lost.count = 0;
    for (uint32_t i = 0; i < difference->count; i++) {
        uint32_t feature = difference->members[i];
        bool holds =
            (walk->basis->features.items[feature].state == 0) != index_set_has(&walk->toggled, feature);
        IndexVector *list = holds ? &walk->gained : &walk->lost;
        list->items[list->count++] = feature;
    }
    return true;
}

// The number of the context after the symbol; NO_INDEX after an error.
static uint32_t arrive(Context *context, WordWalk *walk, Symbol symbol, uint32_t parent) {
    uint32_t number = key_table_add(context, &walk->signatures, &walk->signature, sizeof walk->signature);
    if (number != walk->found.count)
        return number;
    SymbolFacts *facts = &walk->symbols[symbol];
    bool is_near_root = walk->toggled.count <= ANCHOR_EFFORT * (walk->gained.count + walk->lost.count);
    if (is_near_root && try_anchor(walk, &facts->anchor_toggled))
        parent = facts->anchor;
    if (is_near_root && (facts->anchor == 0 || walk->toggled.count < facts->anchor_toggled.count)) {
        facts->anchor = number;
        facts->anchor_toggled.count = 0;
        if (!index_vector_append(context, &facts->anchor_toggled, walk->toggled.members, walk->toggled.count))
            return NO_INDEX;
    }
    return add_node(context, walk, parent) ? number : NO_INDEX;
}

static bool start_walk(Context *context, WordWalk *walk) {
    const FeatureBasis *basis = walk->basis;
    size_t factor_count = basis->structure->factors.count;
    size_t feature_count = basis->features.count;
    walk->symbols = ALLOCATE(context, names_count(basis->structure->alphabet), SymbolFacts);
    walk->marks = ALLOCATE(context, feature_count, Signature);
    walk->states = ALLOCATE(context, factor_count, State);
    if (walk->symbols == NULL || walk->marks == NULL || walk->states == NULL ||
        !index_set_create(context, &walk->started, factor_count) ||
        !index_set_create(context, &walk->toggled, feature_count) ||
        !index_set_create(context, &walk->difference, feature_count) ||
        !vector_reserve(context, &walk->candidates, factor_count) ||
        !vector_reserve(context, &walk->gained, feature_count) ||
        !vector_reserve(context, &walk->lost, feature_count))
        return false;
    Random random = random_stream(0, 0);
    for (uint32_t feature = 0; feature < basis->features.count; feature++) {
        walk->marks[feature] = (Signature)random_bits(&random) << 64;
        walk->marks[feature] |= random_bits(&random);
        if (basis->features.items[feature].state == 0)
            walk->gained.items[walk->gained.count++] = feature;
    }
    for (uint32_t factor = 0; factor < factor_count; factor++)
        if (!list_movers(context, walk, factor))
            return false;
    return key_table_add(context, &walk->signatures, &walk->signature, sizeof walk->signature) != NO_INDEX &&
           add_node(context, walk, NO_INDEX);
}

static void note_change(WordWalk *walk, IndexVector *list, uint32_t feature) {
    list->items[list->count++] = feature;
    walk->signature ^= walk->marks[feature];
    index_set_toggle(&walk->toggled, feature);
}

// A feature that several factors share is gained when the first of them moves.
static void move_factor(WordWalk *walk, uint32_t index, Symbol symbol) {
    const FeatureBasis *basis = walk->basis;
    const Factor *factor = &basis->structure->factors.items[index];
    State source = walk->states[index];
    State target =
        factor->steps.items[factor_find_step(factor, source, view_value(factor->view, symbol))].target;
    if (target == source)
        return;
    if (source == 0 || target == 0)
        index_set_toggle(&walk->started, index);
    walk->states[index] = target;
    uint32_t gained = feature_of_row(basis, index, target);
    if (basis->features.items[gained].factor != index)
        return;
    note_change(walk, &walk->gained, gained);
    if (!basis->places[index].is_chain)
        note_change(walk, &walk->lost, feature_of_row(basis, index, source));
}

// The shorter of two lists that each hold every factor which the symbol moves now.
static const IndexVector *find_candidates(WordWalk *walk, const SymbolFacts *facts) {
    if (facts->movers.count <= facts->starters.count + walk->started.count)
        return &facts->movers;
    IndexVector *candidates = &walk->candidates;
    candidates->count = walk->started.count;
    memcpy(candidates->items, walk->started.members, candidates->count * sizeof *candidates->items);
    for (size_t i = 0; i < facts->starters.count; i++)
        if (walk->states[facts->starters.items[i]] == 0)
            candidates->items[candidates->count++] = facts->starters.items[i];
    return candidates;
}

static bool walk_word(Context *context, WordWalk *walk, const Sample *words, size_t row) {
    Word word = sample_word(words, row);
    double weight = number_to_double(sample_weight(words, row));
    CountedSteps counted = sample_steps(words, row);
    uint32_t current = 0;
    walk->found.items[current].weight += counted.first == 0 ? weight : 0;
    for (size_t i = 0; i < counted.last; i++) {
        const IndexVector *candidates = find_candidates(walk, &walk->symbols[word.symbols[i]]);
        walk->gained.count = walk->lost.count = 0;
        for (size_t j = 0; j < candidates->count; j++)
            move_factor(walk, candidates->items[j], word.symbols[i]);
        if (walk->gained.count > 0)
            current = arrive(context, walk, word.symbols[i], current);
        if (current == NO_INDEX || !keep_going(context))
            return false;
        walk->found.items[current].weight += i + 1 >= counted.first ? weight : 0;
    }
    while (walk->started.count > 0)
        walk->states[walk->started.members[--walk->started.count]] = 0;
    walk->toggled.count = 0;
    walk->signature = 0;
    return true;
}

// From the order of arrival to preorder.
static bool arrange(Context *context, const WordWalk *walk, ContextTree *tree) {
    uint32_t count = tree->count = (uint32_t)walk->found.count;
    SCOPED_MEMORY uint32_t *sizes = indices_filled(context, count, 1);
    SCOPED_MEMORY uint32_t *positions = ALLOCATE(context, count, uint32_t);
    SCOPED_MEMORY uint32_t *order = ALLOCATE(context, count, uint32_t);
    tree->nodes = ALLOCATE(context, (size_t)count + 1, ContextNode);
    tree->changes = ALLOCATE(context, walk->changes.count, uint32_t);
    if (!sizes || !positions || !order || !tree->nodes || !tree->changes)
        return false;
    for (uint32_t i = count; i-- > 1;) {
        positions[i] = sizes[walk->found.items[i].parent];
        sizes[walk->found.items[i].parent] += sizes[i];
    }
    for (uint32_t i = 1; i < count; i++) {
        positions[i] += positions[walk->found.items[i].parent];
        order[positions[i]] = i;
    }
    uint32_t used = 0;
    for (uint32_t position = 0; position < count && keep_going(context); position++) {
        uint32_t number = order[position];
        ContextNode old = walk->found.items[number];
        uint32_t end =
            number + 1 < count ? walk->found.items[number + 1].gained : (uint32_t)walk->changes.count;
        tree->nodes[position] = (ContextNode){old.weight, number > 0 ? positions[old.parent] : NO_INDEX,
                                              old.depth, used, used + old.lost - old.gained};
        memcpy(tree->changes + used, walk->changes.items + old.gained, (end - old.gained) * sizeof(uint32_t));
        used += end - old.gained;
        tree->height = old.depth >= tree->height ? old.depth + 1 : tree->height;
    }
    tree->nodes[count].gained = used;
    return !context_failed(context);
}

bool context_tree_find(Context *context, const FeatureBasis *basis, ContextTree *tree) {
    const Sample *words = basis->structure->words;
    SCOPED(WordWalk) walk = {basis};
    if (!start_walk(context, &walk))
        return false;
    for (size_t row = 0; row < words->count; row++) {
        if (!walk_word(context, &walk, words, row))
            return false;
        if (row % 4096 == 4095)
            progress(context, "merging contexts: word %zu of %zu", row + 1, words->count);
    }
    return arrange(context, &walk, tree);
}

void context_tree_clear(ContextTree *tree) {
    RELEASE_ALL(tree->nodes, tree->changes);
    *tree = (ContextTree){0};
}
