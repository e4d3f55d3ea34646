// Many small allocations that are freed together. An arena that is all zeros is empty.
#pragma once

#include "runtime/base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *newest;
    size_t used, capacity;
} Arena;

// Zeroed, and aligned to 8 bytes.
void *arena_allocate(Context *context, Arena *arena, size_t size);
char *arena_copy_text(Context *context, Arena *arena, const char *text, size_t length);
void arena_clear(Arena *arena);
DEFINE_SCOPED_VALUE(Arena, arena_clear)
