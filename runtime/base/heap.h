// A priority queue of indices into the caller's own array, as a binary heap.
#pragma once

#include "runtime/base/vector.h"

typedef struct {
    IndexVector indices; // The first one precedes all others.
    bool (*precedes)(void *data, uint32_t a, uint32_t b);
    void *data;
} Heap;

bool heap_push(Context *context, Heap *heap, uint32_t index);

// The heap must not be empty.
uint32_t heap_pop(Heap *heap);
