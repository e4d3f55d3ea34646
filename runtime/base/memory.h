// Counted allocation. Every function reports failure in the context, which may be NULL.
#pragma once

#include <stddef.h>

#include "runtime/base/context.h"

// Counts what GMP and FLINT allocate too, and limits the total to most of the memory at hand.
// Call it once, before any arithmetic.
void memory_start(void);
void memory_set_limit(size_t bytes);
size_t memory_limit(void);
size_t memory_in_use(void);

// Zeroed memory for `count` items, aligned for any type. A count of 0 is fine.
void *allocate(Context *context, size_t count, size_t size) __attribute__((malloc));

// For a count of items. One that overflows, as it may in 32 bits, becomes more than can be allocated.
static inline size_t size_product(size_t a, size_t b) {
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX / 2 : product;
}

// As realloc: new bytes are not zeroed, and on failure the old block stays valid.
void *reallocate(Context *context, void *block, size_t count, size_t size);
void *duplicate(Context *context, const void *items, size_t count, size_t size);

// A copy of `length` bytes with a terminating zero.
char *duplicate_text(Context *context, const char *text, size_t length);

void release(void *block);

void release_each(void *const *blocks, size_t count);
#define RELEASE_ALL(...) release_each((void *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})))

// The bytes that were asked for.
size_t allocation_size(const void *block);

// Records the error for a failed allocation. Returns false.
bool fail_out_of_memory(Context *context);

// For tests: after `successes` more allocations, one fails. A negative number turns this off. Gives the count
// that was left from the last call, which is negative if the failure came.
long memory_fail_after(long successes);

#define ALLOCATE(context, count, Type) ((Type *)allocate(context, count, sizeof(Type)))

// Frees the pointer stored at `address`.
void release_at(void *address);

// `SCOPED_MEMORY double *row = ALLOCATE(context, count, double);` is released at the end of its block.
#define SCOPED_MEMORY __attribute__((cleanup(release_at)))
