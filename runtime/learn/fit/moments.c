#include "runtime/learn/fit/moments.h"

#include "runtime/learn/fit/index_set.h"

void moments_clear(Moments *moments) {
    release(moments->weights);
    release(moments->diagonal);
    release_aligned(moments->square);
}

KERNEL_PART void find_chances(const Moments *moments, uint32_t node, Lanes *lanes) {
    const View *view = moments->view;
    const double *probabilities = moments->loss->probabilities + node * moments->loss->stride;
    if (view->value_of == NULL) {
        *lanes = LANES_AT(probabilities + moments->first_event);
        return;
    }
    Symbol stop = names_count(moments->loss->basis.structure->alphabet);
    double sums[LANES] = {0};
    for (Symbol symbol = 0; symbol <= stop; symbol++) {
        uint32_t lane = (symbol < stop ? view->value_of[symbol] : view_stop(view)) - moments->first_event;
        if (lane < LANES)
            sums[lane] += probabilities[symbol];
    }
    *lanes = LANES_AT(sums);
}

VECTORISED static void sum_variances(const Moments *moments) {
    const ContextTree *tree = &moments->loss->tree;
    for (uint32_t index = tree->count; index-- > 0 && !is_abandoned();) {
        const ContextNode *node = &tree->nodes[index];
        Lanes probabilities;
        find_chances(moments, index, &probabilities);
        Lanes weight = moments->weights[index] += node->weight * probabilities * (1 - probabilities);
        if (index > 0)
            moments->weights[node->parent] += weight;
        for (uint32_t change = node->gained, end = node[1].gained; change < end; change++)
            moments->diagonal[tree->changes[change]] += (change < node->lost ? 1.0 : -1.0) * weight;
    }
}

bool moments_find_diagonal(Context *context, Moments *moments) {
    moments->weights = ALLOCATE(context, moments->loss->tree.count, Lanes);
    moments->diagonal = ALLOCATE(context, moments->loss->basis.features.count, Lanes);
    if (moments->weights == NULL || moments->diagonal == NULL)
        return false;
    sum_variances(moments);
    return keep_going(context);
}

// The chosen features that hold in the current context, each known by its slot in the square.
typedef struct {
    const uint32_t *slot_of; // For each feature, or NO_INDEX.
    IndexSet slots;
} Holding;

// A feature that comes or goes does so for the whole subtree, beside every other that holds just then.
KERNEL_PART void enter(const Moments *moments, Holding *holding, uint32_t index) {
    const ContextTree *tree = &moments->loss->tree;
    const ContextNode *node = &tree->nodes[index];
    for (uint32_t change = node[1].gained; change-- > node->gained;) {
        uint32_t slot = holding->slot_of[tree->changes[change]];
        bool comes = change < node->lost;
        if (slot == NO_INDEX)
            continue;
        if (!comes)
            index_set_remove(&holding->slots, slot);
        Lanes weight = (comes ? 1.0 : -1.0) * moments->weights[index];
        Lanes *row = moments->square + slot * moments->size;
        const uint32_t *slots = holding->slots.members;
        for (size_t i = 0, count = holding->slots.count; i < count; i++)
            row[slots[i]] += weight;
        if (comes)
            index_set_add(&holding->slots, slot);
    }
}

KERNEL_PART void leave(const ContextTree *tree, Holding *holding, uint32_t index) {
    const ContextNode *node = &tree->nodes[index];
    for (uint32_t change = node->gained; change < node[1].gained; change++) {
        uint32_t slot = holding->slot_of[tree->changes[change]];
        if (slot != NO_INDEX && change < node->lost)
            index_set_remove(&holding->slots, slot);
        else if (slot != NO_INDEX)
            index_set_add(&holding->slots, slot);
    }
}

VECTORISED static void sum_pairs(const Moments *moments, Holding holding) {
    const ContextTree *tree = &moments->loss->tree;
    uint32_t current = NO_INDEX;
    for (uint32_t index = 0; index < tree->count && alarm_current() == ALARM_NONE; current = index++) {
        for (; current != tree->nodes[index].parent; current = tree->nodes[current].parent)
            leave(tree, &holding, current);
        enter(moments, &holding, index);
    }
}

bool moments_find_square(Context *context, Moments *moments, const uint32_t *features, size_t count) {
    SCOPED_MEMORY uint32_t *slot_of = indices_filled(context, moments->loss->basis.features.count, NO_INDEX);
    SCOPED_MEMORY IndexSet slots = {0};
    moments->square = ALLOCATE_ALIGNED(context, count * count, Lanes);
    if (slot_of == NULL || moments->square == NULL || !index_set_create(context, &slots, count))
        return false;
    moments->size = count;
    for (uint32_t slot = 0; slot < count; slot++)
        slot_of[features[slot]] = slot;
    if (count > 1)
        sum_pairs(moments, (Holding){slot_of, slots});
    return keep_going(context);
}
