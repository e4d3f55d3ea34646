#include "runtime/base/arena.h"

#include <string.h>

enum { ALIGNMENT = 8, SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 20 };

struct ArenaBlock {
    ArenaBlock *previous;
    _Alignas(ALIGNMENT) char bytes[];
};

void *arena_allocate(Context *context, Arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    bool fits = arena->newest != NULL && size <= arena->capacity - arena->used;
    if (!fits) {
        size_t usual = arena->capacity < LARGEST_BLOCK ? 2 * arena->capacity + SMALLEST_BLOCK : LARGEST_BLOCK;
        size_t capacity = usual < size ? size : usual;
        ArenaBlock *block = allocate(context, 1, sizeof *block + capacity);
        if (block == NULL)
            return NULL;
        block->previous = arena->newest;
        *arena = (Arena){.newest = block, .capacity = capacity};
    }
    arena->used += size;
    return arena->newest->bytes + arena->used - size;
}

char *arena_copy_text(Context *context, Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(context, arena, length + 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

void arena_clear(Arena *arena) {
    while (arena->newest) {
        ArenaBlock *previous = arena->newest->previous;
        release(arena->newest);
        arena->newest = previous;
    }
    *arena = (Arena){0};
}
