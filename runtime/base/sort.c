#include "runtime/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/vector.h"

// The library sorts runs of this length, which are then merged.
enum { LONGEST_RUN = 1 << 16 };

static bool merge_runs(Context *context, char *items, size_t first_size, size_t total_size, size_t size,
                       Comparator compare, void *data) {
    SCOPED_MEMORY char *first = duplicate(context, items, first_size, 1);
    if (first == NULL)
        return false;
    size_t left = 0;
    size_t right = first_size;
    for (; left < first_size && right < total_size && keep_going(context); items += size) {
        const char *second = items + (first_size - left);
        bool takes_first = compare(first + left, second, data) <= 0;
        memcpy(items, takes_first ? first + left : second, size);
        *(takes_first ? &left : &right) += size;
    }
    memcpy(items, first + left, first_size - left);
    return left == first_size || right == total_size;
}

bool sort_items(Context *context, void *items, size_t count, size_t size, Comparator compare, void *data) {
    if (count <= LONGEST_RUN) {
        if (count > 1)
            qsort_r(items, count, size, compare, data);
        return true;
    }
    size_t half = count / 2;
    return sort_items(context, items, half, size, compare, data) && keep_going(context) &&
           sort_items(context, (char *)items + half * size, count - half, size, compare, data) &&
           merge_runs(context, items, half * size, count * size, size, compare, data);
}

uint32_t *sorted_indices(Context *context, size_t count, Comparator compare, const void *data) {
    SCOPED_MEMORY uint32_t *order = indices_ascending(context, count);
    return order && sort_items(context, order, count, sizeof *order, compare, (void *)data) ? TAKE(order)
                                                                                            : NULL;
}
