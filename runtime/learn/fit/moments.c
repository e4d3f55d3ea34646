#include "runtime/learn/fit/moments.h"

#include "runtime/learn/fit/index_set.h"

void moments_clear(Moments *moments) {
    RELEASE_ALL(moments->weights, moments->diagonal);
    release_aligned(moments->square);
}

KERNEL_PART void find_probabilities(const Moments *moments, uint32_t node, Lanes *lanes) {
    const View *view = moments->view;
    const double *probabilities = moments->loss->probabilities + node * moments->loss->stride;
    if (view->value_of == NULL) {
        *lanes = LANES_AT(probabilities + moments->first_event);
        return;
    }
    Symbol stop = names_count(moments->loss->basis.structure->alphabet);
    double sums[LANES] = {0};
    for (Symbol symbol = 0; symbol <= stop; symbol++) {
        uint32_t lane = view_event(view, symbol, stop) - moments->first_event;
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
        find_probabilities(moments, index, &probabilities);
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

static inline void undo_changes(const ContextNode *node, const uint32_t *changes, const uint32_t *slot_of,
                                IndexSet *active) {
    for (uint32_t change = node[0].gained; change < node[1].gained; change++)
        if (slot_of[changes[change]] != NO_INDEX)
            index_set_toggle(active, slot_of[changes[change]]);
}

// A feature that comes or goes does so for the whole subtree, beside every other that is active just then.
// The chosen features go by their slots in the square, and the others have NO_INDEX.
VECTORISED static void sum_pairs(const Moments *moments, const uint32_t *slot_of, IndexSet active) {
    const ContextNode *nodes = moments->loss->tree.nodes;
    const uint32_t *changes = moments->loss->tree.changes;
    uint32_t current = NO_INDEX;
    for (uint32_t index = 0; index < moments->loss->tree.count && alarm_current() == ALARM_NONE;
         current = index++) {
        for (; current != nodes[index].parent; current = nodes[current].parent)
            undo_changes(&nodes[current], changes, slot_of, &active);
        for (uint32_t change = nodes[index + 1].gained; change-- > nodes[index].gained;) {
            uint32_t slot = slot_of[changes[change]];
            bool comes = change < nodes[index].lost;
            if (slot == NO_INDEX)
                continue;
            if (!comes)
                index_set_remove(&active, slot);
            Lanes weight = (comes ? 1.0 : -1.0) * moments->weights[index];
            Lanes *row = moments->square + slot * moments->size;
            for (size_t i = 0; i < active.count; i++)
                row[active.members[i]] += weight;
            if (comes)
                index_set_add(&active, slot);
        }
    }
}

bool moments_find_square(Context *context, Moments *moments, const uint32_t *features, size_t count) {
    SCOPED_MEMORY uint32_t *slot_of = indices_filled(context, moments->loss->basis.features.count, NO_INDEX);
    SCOPED_MEMORY IndexSet slots = {0};
    moments->square = ALLOCATE_ALIGNED(context, size_product(count, count), Lanes);
    if (slot_of == NULL || moments->square == NULL || !index_set_create(context, &slots, count))
        return false;
    moments->size = count;
    for (uint32_t slot = 0; slot < count; slot++)
        slot_of[features[slot]] = slot;
    if (count > 1)
        sum_pairs(moments, slot_of, slots);
    return keep_going(context);
}
