// Growable arrays. One that is all zeros is empty; release(vector.items) frees it.
#pragma once

#include "runtime/base/memory.h"

#define VECTOR(Type)                                                                                         \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

// The items come first, so `SCOPED_MEMORY IndexVector stack = {0};` frees them at the end of the block.
typedef VECTOR(uint32_t) IndexVector;
typedef VECTOR(size_t) SizeVector;
typedef VECTOR(double) FloatVector;

bool vector_grow(Context *context, void *items_address, size_t *capacity, size_t needed, size_t item_size);

// Makes room for `extra` more items.
#define vector_reserve(context, vector, extra)                                                               \
    ((vector)->capacity - (vector)->count >= (size_t)(extra) ||                                              \
     vector_grow(context, &(vector)->items, &(vector)->capacity, (vector)->count + (extra),                  \
                 sizeof(__typeof__(*(vector)->items))))

// The item is evaluated only if there is room for it, so `number_copy(weight)` cannot leak.
#define vector_push(context, vector, ...)                                                                    \
    (vector_reserve(context, vector, 1) &&                                                                   \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))

bool index_vector_append(Context *context, IndexVector *vector, const uint32_t *items, size_t count);

// An array of `count` copies of `value`, and one of 0 to count - 1.
uint32_t *indices_filled(Context *context, size_t count, uint32_t value);
uint32_t *indices_ascending(Context *context, size_t count);
void indices_sort(uint32_t *indices, size_t count);

// Sorts them, drops the repeats, and gives how many are left.
size_t indices_sort_distinct(uint32_t *indices, size_t count);
