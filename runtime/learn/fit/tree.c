#include "runtime/learn/fit/tree.h"

#include <string.h>

// A set of traits is known by the exclusive or of 128 random bits for each.
typedef __uint128_t Signature;

typedef struct {
    const TraitBasis *basis;
    IndexVector *movers; // For each symbol, the factors that it ever moves.
    Signature *marks;    // For each trait.
    State *states;       // For each factor.
    IndexVector moved, gained, lost;
    KeyTable signatures;
    VECTOR(Situation) found; // In order of arrival.
    IndexVector changes;
} Walk;

static void clear_walk(Walk *walk) {
    for (Symbol symbol = 0; walk->movers && symbol < names_count(walk->basis->structure->alphabet); symbol++)
        release(walk->movers[symbol].items);
    release(walk->movers);
    release(walk->marks);
    release(walk->states);
    release(walk->moved.items);
    release(walk->gained.items);
    release(walk->lost.items);
    key_table_clear(&walk->signatures);
    release(walk->found.items);
    release(walk->changes.items);
}

DEFINE_SCOPED_VALUE(Walk, clear_walk)

static bool list_movers(Context *context, Walk *walk, uint32_t index) {
    const Structure *structure = walk->basis->structure;
    const Factor *factor = &structure->factors.items[index];
    SCOPED_MEMORY bool *moves = ALLOCATE(context, (size_t)view_stop(factor->view) + 1, bool);
    if (moves == NULL)
        return false;
    for (size_t i = 0; i < factor->steps.count; i++)
        moves[factor->steps.items[i].event] |= factor->steps.items[i].target != factor->steps.items[i].source;
    for (Symbol symbol = 0; symbol < names_count(structure->alphabet); symbol++)
        if (moves[view_value(factor->view, symbol)] && !vector_push(context, &walk->movers[symbol], index))
            return false;
    return keep_going(context);
}

// The number of the situation, whose pending changes are kept if it is new.
static uint32_t arrive(Context *context, Walk *walk, Signature signature, uint32_t parent) {
    uint32_t number = key_table_add(context, &walk->signatures, &signature, sizeof signature);
    if (number != walk->found.count)
        return number;
    size_t start = walk->changes.count;
    if (start + walk->gained.count + walk->lost.count >= NO_INDEX) {
        fail_limit(context, "the sample is too large for a class of this many factors");
        return NO_INDEX;
    }
    Situation situation = {0, parent, parent == NO_INDEX ? 0 : walk->found.items[parent].depth + 1,
                           (uint32_t)start, (uint32_t)(start + walk->gained.count)};
    bool added = vector_push(context, &walk->found, situation) &&
                 index_vector_append(context, &walk->changes, walk->gained.items, walk->gained.count) &&
                 index_vector_append(context, &walk->changes, walk->lost.items, walk->lost.count);
    return added ? number : NO_INDEX;
}

static bool start_walk(Context *context, Walk *walk) {
    const TraitBasis *basis = walk->basis;
    size_t factor_count = basis->structure->factors.count;
    walk->movers = ALLOCATE(context, names_count(basis->structure->alphabet), IndexVector);
    walk->marks = ALLOCATE(context, basis->traits.count, Signature);
    walk->states = ALLOCATE(context, factor_count, State);
    if (walk->movers == NULL || walk->marks == NULL || walk->states == NULL ||
        !vector_reserve(context, &walk->gained, factor_count) ||
        !vector_reserve(context, &walk->lost, factor_count))
        return false;
    Random random = random_stream(0, 0);
    for (uint32_t trait = 0; trait < basis->traits.count; trait++) {
        walk->marks[trait] = (Signature)random_bits(&random) << 64;
        walk->marks[trait] |= random_bits(&random);
        if (basis->traits.items[trait].state == 0)
            walk->gained.items[walk->gained.count++] = trait;
    }
    for (uint32_t factor = 0; factor < factor_count; factor++)
        if (!list_movers(context, walk, factor))
            return false;
    return arrive(context, walk, 0, NO_INDEX) != NO_INDEX;
}

// A trait that several factors share is gained when the first of them moves.
static void note_move(Walk *walk, uint32_t factor, State source, State target, Signature *signature) {
    const TraitBasis *basis = walk->basis;
    uint32_t gained = trait_of_row(basis, factor, target);
    if (basis->traits.items[gained].factor != factor)
        return;
    walk->gained.items[walk->gained.count++] = gained;
    *signature ^= walk->marks[gained];
    if (!basis->places[factor].is_chain) {
        uint32_t lost = trait_of_row(basis, factor, source);
        walk->lost.items[walk->lost.count++] = lost;
        *signature ^= walk->marks[lost];
    }
}

static bool read_symbol(Context *context, Walk *walk, Symbol symbol, Signature *signature) {
    const IndexVector *movers = &walk->movers[symbol];
    walk->gained.count = walk->lost.count = 0;
    for (size_t i = 0; i < movers->count; i++) {
        uint32_t index = movers->items[i];
        const Factor *factor = &walk->basis->structure->factors.items[index];
        State source = walk->states[index];
        State target =
            factor->steps.items[factor_find_step(factor, source, view_value(factor->view, symbol))].target;
        if (target == source)
            continue;
        if (source == 0 && !vector_push(context, &walk->moved, index))
            return false;
        walk->states[index] = target;
        note_move(walk, index, source, target, signature);
    }
    return keep_going(context);
}

static bool walk_word(Context *context, Walk *walk, Word word, double weight) {
    Signature signature = 0;
    uint32_t current = 0;
    walk->found.items[current].weight += weight;
    for (size_t i = 0; i < word.length; i++) {
        if (!read_symbol(context, walk, word.symbols[i], &signature))
            return false;
        if (walk->gained.count > 0)
            current = arrive(context, walk, signature, current);
        if (current == NO_INDEX)
            return false;
        walk->found.items[current].weight += weight;
    }
    while (walk->moved.count > 0)
        walk->states[walk->moved.items[--walk->moved.count]] = 0;
    return true;
}

// For each situation in order of arrival, its position in preorder.
static uint32_t *preorder_positions(Context *context, const Walk *walk) {
    size_t count = walk->found.count;
    SCOPED_MEMORY uint32_t *sizes = indices_filled(context, count, 1);
    uint32_t *positions = sizes ? ALLOCATE(context, count, uint32_t) : NULL;
    if (positions == NULL)
        return NULL;
    for (size_t i = count; i-- > 1;) {
        uint32_t parent = walk->found.items[i].parent;
        positions[i] = sizes[parent];
        sizes[parent] += sizes[i];
    }
    for (size_t i = 1; i < count; i++)
        positions[i] += positions[walk->found.items[i].parent];
    return positions;
}

static bool arrange(Context *context, const Walk *walk, SituationTree *tree) {
    uint32_t count = tree->count = (uint32_t)walk->found.count;
    SCOPED_MEMORY uint32_t *positions = preorder_positions(context, walk);
    SCOPED_MEMORY uint32_t *order = ALLOCATE(context, count, uint32_t);
    tree->situations = ALLOCATE(context, (size_t)count + 1, Situation);
    tree->changes = ALLOCATE(context, walk->changes.count, uint32_t);
    if (positions == NULL || order == NULL || tree->situations == NULL || tree->changes == NULL)
        return false;
    for (uint32_t i = 0; i < count; i++)
        order[positions[i]] = i;
    uint32_t used = 0;
    for (uint32_t position = 0; position < count; position++) {
        uint32_t number = order[position];
        Situation old = walk->found.items[number];
        uint32_t end =
            number + 1 < count ? walk->found.items[number + 1].gained : (uint32_t)walk->changes.count;
        tree->situations[position] = (Situation){old.weight, number > 0 ? positions[old.parent] : NO_INDEX,
                                                 old.depth, used, used + old.lost - old.gained};
        memcpy(tree->changes + used, walk->changes.items + old.gained, (end - old.gained) * sizeof(uint32_t));
        used += end - old.gained;
        tree->height = old.depth >= tree->height ? old.depth + 1 : tree->height;
    }
    tree->situations[count].gained = used;
    return true;
}

bool situation_tree_find(Context *context, const TraitBasis *basis, SituationTree *tree) {
    const Sample *words = basis->structure->words;
    SCOPED(Walk) walk = {basis};
    if (!start_walk(context, &walk))
        return false;
    for (size_t row = 0; row < words->count; row++) {
        if (!walk_word(context, &walk, sample_word(words, row), number_to_double(sample_weight(words, row))))
            return false;
        if (row % 4096 == 4095)
            progress(context, "merging contexts: word %zu of %zu", row + 1, words->count);
    }
    return arrange(context, &walk, tree);
}

void situation_tree_clear(SituationTree *tree) {
    release(tree->situations);
    release(tree->changes);
    *tree = (SituationTree){0};
}
