#include "runtime/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/vector.h"

// A run of more items than this looks at the alarm.
enum { MAX_UNCHECKED = 1 << 12 };

typedef struct {
    Context *context;
    size_t size;
    Comparator compare;
    void *data;
    char *spare; // For the first half.
} Sorter;

// The usual sizes are copied with no call.
static inline void copy_item(char *to, const char *from, size_t size) {
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else
        memcpy(to, from, size);
}

static bool sort_run(const Sorter *sorter, char *items, size_t count) {
    size_t size = sorter->size;
    char *right = items + count / 2 * size;
    const char *end = items + count * size;
    if (count < 2 || !sort_run(sorter, items, count / 2) || !sort_run(sorter, right, count - count / 2))
        return count < 2;
    const char *left = memcpy(sorter->spare, items, count / 2 * size);
    const char *left_end = left + count / 2 * size;
    for (; left < left_end && right < end && (count <= MAX_UNCHECKED || keep_going(sorter->context));
         items += size) {
        bool takes_left = sorter->compare(left, right, sorter->data) <= 0;
        copy_item(items, takes_left ? left : right, size);
        left += takes_left ? size : 0;
        right += takes_left ? 0 : size;
    }
    memcpy(items, left, (size_t)(left_end - left));
    return left == left_end || right == end;
}

bool sort_items(Context *context, void *items, size_t count, size_t size, Comparator compare, void *data) {
    SCOPED_MEMORY char *spare = count > 1 ? allocate(context, count / 2, size) : NULL;
    return count < 2 || (spare && sort_run(&(Sorter){context, size, compare, data, spare}, items, count));
}

uint32_t *sorted_indices(Context *context, size_t count, Comparator compare, const void *data) {
    SCOPED_MEMORY uint32_t *order = indices_ascending(context, count);
    return order && sort_items(context, order, count, sizeof *order, compare, (void *)data) ? TAKE(order)
                                                                                            : NULL;
}
