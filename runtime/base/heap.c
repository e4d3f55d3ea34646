#include "runtime/base/heap.h"

bool heap_push(Context *context, Heap *heap, uint32_t index) {
    if (!vector_push(context, &heap->indices, index))
        return false;
    uint32_t *items = heap->indices.items;
    size_t place = heap->indices.count - 1;
    for (; place > 0 && heap->precedes(heap->data, index, items[(place - 1) / 2]); place = (place - 1) / 2)
        items[place] = items[(place - 1) / 2];
    items[place] = index;
    return true;
}

uint32_t heap_pop(Heap *heap) {
    uint32_t *items = heap->indices.items;
    size_t count = --heap->indices.count;
    uint32_t first = items[0];
    uint32_t last = items[count];
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && heap->precedes(heap->data, items[child + 1], items[child]);
        if (!heap->precedes(heap->data, items[child], last))
            break;
        items[place] = items[child];
    }
    items[place] = last;
    return first;
}
