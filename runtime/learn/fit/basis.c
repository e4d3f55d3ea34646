#include "runtime/learn/fit/basis.h"

#include <string.h>

#include "runtime/base/simd/lanes.h"

void feature_basis_clear(FeatureBasis *basis) {
    RELEASE_ALL(basis->places, basis->feature_of_row.items, basis->features.items, basis->views.items);
    *basis = (FeatureBasis){0};
}

// What tells the features apart.
typedef struct {
    KeyTable features, traces;
    IndexVector key;
    uint32_t view, trace; // Of the factor at hand.
} Keys;

DEFINE_CLEANUP(Keys, keys) {
    key_table_clear(&keys->features);
    key_table_clear(&keys->traces);
    release(keys->key.items);
}

// Factors that took the same steps take the same path through every word of the sample.
static bool number_trace(Context *context, Keys *keys, const Factor *factor) {
    IndexVector *key = &keys->key;
    key->count = 0;
    if (!vector_push(context, key, keys->view))
        return false;
    for (const Step *step = factor->steps.items; step < factor->steps.items + factor->steps.count; step++)
        if (!index_vector_append(context, key, (uint32_t[]){step->source, step->event, step->target}, 3))
            return false;
    keys->trace = key_table_add(context, &keys->traces, key->items, key->count * sizeof *key->items);
    return keys->trace != NO_INDEX;
}

// Two rows have the same feature if they have the same key. On a chain that is the feature before and the
// values that lead on from it, or for the start, the view.
static bool make_key(Context *context, const FeatureBasis *basis, uint32_t index, State state, Keys *keys) {
    enum { OWN, START, LINK };
    const Factor *factor = &basis->structure->factors.items[index];
    IndexVector *key = &keys->key;
    key->count = 0;
    if (!basis->places[index].is_chain)
        return index_vector_append(context, key, (uint32_t[]){OWN, keys->trace, state}, 3);
    if (state == 0)
        return index_vector_append(context, key, (uint32_t[]){START, keys->view}, 2);
    if (!index_vector_append(context, key, (uint32_t[]){LINK, feature_of_row(basis, index, state - 1)}, 2))
        return false;
    FOR_EACH_STEP(step, factor, state - 1, state)
        if ((*step)->target == state && !vector_push(context, key, (*step)->event))
            return false;
    indices_sort(key->items + 2, key->count - 2);
    return true;
}

static bool add_rows(Context *context, FeatureBasis *basis, Keys *keys, uint32_t index) {
    const Factor *factor = &basis->structure->factors.items[index];
    bool is_chain = true;
    for (const Step *step = factor->steps.items; step < factor->steps.items + factor->steps.count; step++)
        is_chain &= step->target == step->source || step->target == step->source + 1;
    basis->places[index] = (FactorPlace){basis->feature_of_row.count, basis->row_size, is_chain};
    keys->view = 0;
    while (keys->view < basis->views.count && basis->views.items[keys->view] != factor->view)
        keys->view++;
    if ((keys->view == basis->views.count && !vector_push(context, &basis->views, factor->view)) ||
        (!is_chain && !number_trace(context, keys, factor)))
        return false;
    for (State state = 0; state < factor->visited; state++) {
        if (!make_key(context, basis, index, state, keys) || !keep_going(context))
            return false;
        uint32_t number =
            key_table_add(context, &keys->features, keys->key.items, keys->key.count * sizeof(uint32_t));
        uint32_t parent = is_chain && state > 0 ? feature_of_row(basis, index, state - 1) : NO_INDEX;
        Feature feature = {factor->view, basis->size, parent, index, state};
        if (number == NO_INDEX || !vector_push(context, &basis->feature_of_row, number))
            return false;
        if (number == basis->features.count) {
            if (!vector_push(context, &basis->features, feature))
                return false;
            basis->size += feature_width(&feature);
        }
        basis->features.items[number].rows++;
        basis->row_size += feature_width(&feature);
    }
    return true;
}

// A feature with a parent is a difference of two rows in each factor that has it, so K has 2·rows on the
// diagonal and -rows beside the parent.
static void find_pivots(FeatureBasis *basis) {
    for (size_t i = basis->features.count; i-- > 0;) {
        Feature *feature = &basis->features.items[i];
        feature->pivot += feature->parent == NO_INDEX ? feature->rows : 2 * feature->rows;
        if (feature->parent != NO_INDEX)
            basis->features.items[feature->parent].pivot -= feature->rows * feature->rows / feature->pivot;
    }
}

bool feature_basis_find(Context *context, const Structure *structure, FeatureBasis *basis) {
    basis->structure = structure;
    basis->places = ALLOCATE(context, structure->factors.count, FactorPlace);
    SCOPED(Keys) keys = {0};
    for (uint32_t i = 0; i < structure->factors.count; i++)
        if (basis->places == NULL || !add_rows(context, basis, &keys, i))
            return false;
    find_pivots(basis);
    return true;
}

void feature_basis_from_rows(const FeatureBasis *basis, const double *rows, double *features) {
    memset(features, 0, basis->size * sizeof *features);
    for (size_t i = 0; i < basis->structure->factors.count; i++) {
        for (State state = 0; state < basis->structure->factors.items[i].visited; state++) {
            const Feature *feature = &basis->features.items[feature_of_row(basis, i, state)];
            const double *row = rows + feature_basis_row_offset(basis, i, state);
            add_multiple(features + feature->offset, 1, row, feature_width(feature));
            if (feature->parent != NO_INDEX)
                add_multiple(features + feature->offset, -1, row - feature_width(feature),
                             feature_width(feature));
        }
    }
}

void feature_basis_to_rows(const FeatureBasis *basis, const double *features, double *rows) {
    for (size_t i = 0; i < basis->structure->factors.count; i++) {
        for (State state = 0; state < basis->structure->factors.items[i].visited; state++) {
            const Feature *feature = &basis->features.items[feature_of_row(basis, i, state)];
            double *row = rows + feature_basis_row_offset(basis, i, state);
            memcpy(row, features + feature->offset, feature_width(feature) * sizeof *row);
            if (feature->parent != NO_INDEX)
                add_multiple(row - feature_width(feature), -1, row, feature_width(feature));
        }
    }
}

void feature_basis_solve(const FeatureBasis *basis, double *features) {
    const Feature *all = basis->features.items;
    for (size_t i = basis->features.count; i-- > 0;)
        if (all[i].parent != NO_INDEX)
            add_multiple(features + all[all[i].parent].offset, all[i].rows / all[i].pivot,
                         features + all[i].offset, feature_width(&all[i]));
    for (size_t i = 0; i < basis->features.count; i++) {
        double *own = features + all[i].offset;
        if (all[i].parent != NO_INDEX)
            add_multiple(own, all[i].rows, features + all[all[i].parent].offset, feature_width(&all[i]));
        double scale = 1 / all[i].pivot;
        for (size_t event = 0; scale != 1 && event < feature_width(&all[i]); event++)
            own[event] *= scale;
    }
}

void feature_basis_count(const FeatureBasis *basis, double *counts) {
    for (size_t i = 0; i < basis->features.count; i++) {
        const Feature *feature = &basis->features.items[i];
        const Factor *factor = &basis->structure->factors.items[feature->factor];
        State end = basis->places[feature->factor].is_chain ? factor->visited : feature->state + 1;
        FOR_EACH_STEP(step, factor, feature->state, end)
            counts[feature->offset + (*step)->event] += number_to_double((*step)->count);
    }
}
