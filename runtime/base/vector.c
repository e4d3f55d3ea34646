#include "runtime/base/vector.h"

#include <stdlib.h>
#include <string.h>

bool vector_grow(Context *context, void *items_address, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < needed)
        grown = needed;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    items = reallocate(context, items, grown, item_size);
    if (items == NULL)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool index_vector_append(Context *context, IndexVector *vector, const uint32_t *items, size_t count) {
    if (count == 0)
        return true;
    if (!vector_reserve(context, vector, count))
        return false;
    memcpy(vector->items + vector->count, items, count * sizeof *items);
    vector->count += count;
    return true;
}

uint32_t *indices_filled(Context *context, size_t count, uint32_t value) {
    uint32_t *indices = ALLOCATE(context, count, uint32_t);
    for (size_t i = 0; indices && i < count; i++)
        indices[i] = value;
    return indices;
}

uint32_t *indices_ascending(Context *context, size_t count) {
    uint32_t *indices = ALLOCATE(context, count, uint32_t);
    for (uint32_t i = 0; indices && i < count; i++)
        indices[i] = i;
    return indices;
}

static int compare_indices(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void indices_sort(uint32_t *indices, size_t count) {
    if (count > 1)
        qsort(indices, count, sizeof *indices, compare_indices);
}

size_t indices_sort_distinct(uint32_t *indices, size_t count) {
    indices_sort(indices, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || indices[i] != indices[kept - 1])
            indices[kept++] = indices[i];
    return kept;
}
