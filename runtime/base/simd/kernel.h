// What every vector kernel needs: the choice of processor, aligned memory, and a way to be interrupted.
// All versions of a kernel do the same operations in the same order, so they give the same bits.
#pragma once

#include <stdlib.h> // Defines __GLIBC__, whose loader is what picks a version.

#include "runtime/base/memory.h"

// A VECTORISED function is compiled twice, for AVX2 and for any processor. It must be static, since compilers
// disagree on how another file calls it, and clang 14 needs its name to be like no other such function's.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(PORTABLE_KERNELS)
#define HAS_WIDE_VECTORS
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

// Declares a vector of `count` items, at any address that an item may have.
#define LANES_OF(Item, count)                                                                                \
    __attribute__((vector_size((count) * sizeof(Item)), aligned(sizeof(Item)), may_alias))

// For the parts of a VECTORISED function, so that each is compiled with it.
#define KERNEL_PART static inline __attribute__((always_inline))

static inline size_t padded_to(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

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

enum { CACHE_LINE = 64 };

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
