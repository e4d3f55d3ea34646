// Sorting that Ctrl-C can stop, for lists that may have millions of items.
#pragma once

#include "runtime/base/context.h"

typedef int (*Comparator)(const void *a, const void *b, void *data);

// A merge sort, so equal items keep their order on every system. After an error the items are all there, in
// some order.
bool sort_items(Context *context, void *items, size_t count, size_t size, Comparator compare, void *data);

// The indices 0 to count - 1 in the order of `compare`, which is given pointers to two of them.
uint32_t *sorted_indices(Context *context, size_t count, Comparator compare, const void *data);
