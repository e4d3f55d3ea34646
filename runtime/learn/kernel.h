// What the inner loops of the learners share.
#pragma once

#include "runtime/base/memory.h"
#include "runtime/base/simd.h"

// For the parts of a VECTORISED function, so that each is compiled with it.
#define KERNEL_PART static inline __attribute__((always_inline))

enum { CACHE_LINE = 64 };

// Ctrl-C and a timeout stay raised. So a loop that has no context may leave its work half done on seeing
// one: the next keep_going() is sure to fail, and the result is thrown away.
static inline bool is_abandoned(void) {
    return alarm_current() >= ALARM_TIMEOUT;
}

enum { STRETCH = 1 << 16 };

static inline size_t stretch_end(size_t begin, size_t size) {
    return size - begin < STRETCH ? size : begin + STRETCH;
}

// Goes over 0 to size - 1 in ranges that are long enough for vector code, until the work is abandoned.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared.
#define FOR_EACH_STRETCH(begin, end, size)                                                                   \
    for (size_t begin = 0, end = stretch_end(0, size); begin < end && !is_abandoned();                       \
         begin = end, end = stretch_end(begin, size))
// NOLINTEND(bugprone-macro-parentheses)

// Zeroed memory that starts on a cache line, since a vector that straddles two takes twice as long to load.
static inline void *allocate_aligned(Context *context, size_t count, size_t size) {
    unsigned char *block = allocate(context, count + CACHE_LINE, size);
    if (block == NULL)
        return NULL;
    unsigned char skipped = CACHE_LINE - (uintptr_t)block % CACHE_LINE;
    block[skipped - 1] = skipped;
    return block + skipped;
}

static inline void release_aligned(void *aligned) {
    unsigned char *bytes = aligned;
    if (bytes != NULL)
        release(bytes - bytes[-1]);
}

#define ALLOCATE_ALIGNED(context, count, Type) ((Type *)allocate_aligned(context, count, sizeof(Type)))
