#include "runtime/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <flint/flint.h>
#include <gmp.h>

typedef struct {
    _Alignas(16) size_t size;
} Header;

static atomic_size_t bytes_in_use;
static size_t byte_limit = SIZE_MAX;
static long successes_before_failure = -1;

static Header *header_of(const void *block) {
    return (Header *)block - 1;
}

size_t allocation_size(const void *block) {
    return block ? header_of(block)->size : 0;
}

size_t memory_in_use(void) {
    return atomic_load_explicit(&bytes_in_use, memory_order_relaxed);
}

void memory_set_limit(size_t bytes) {
    byte_limit = bytes;
}

size_t memory_limit(void) {
    return byte_limit;
}

long memory_fail_after(long successes) {
    long left = successes_before_failure;
    successes_before_failure = successes;
    return left;
}

bool fail_out_of_memory(Context *context) {
    fail_limit(context, "out of memory: this needs more than %.4g MB", (double)byte_limit / (1 << 20));
    return hint(context, "--max-memory sets the limit");
}

static bool may_grow(size_t old_size, size_t new_size) {
    if (successes_before_failure >= 0 && successes_before_failure-- == 0)
        return false;
    if (new_size <= old_size)
        return true;
    return new_size <= PTRDIFF_MAX / 2 && memory_in_use() + (new_size - old_size) <= byte_limit;
}

static void *account_for(Header *header, size_t old_size, size_t new_size) {
    if (header == NULL)
        return NULL;
    header->size = new_size;
    atomic_fetch_add_explicit(&bytes_in_use, new_size - old_size, memory_order_relaxed);
    return header + 1;
}

static void *resize_block(void *block, size_t size) {
    size_t old_size = allocation_size(block);
    return account_for(realloc(block ? header_of(block) : NULL, sizeof(Header) + size), old_size, size);
}

void *allocate(Context *context, size_t count, size_t size) {
    size_t bytes = 0;
    void *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && may_grow(0, bytes))
        block = account_for(calloc(1, sizeof(Header) + bytes), 0, bytes);
    if (block == NULL)
        fail_out_of_memory(context);
    return block;
}

void *reallocate(Context *context, void *block, size_t count, size_t size) {
    size_t bytes = 0;
    void *resized = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && may_grow(allocation_size(block), bytes))
        resized = resize_block(block, bytes);
    if (resized == NULL)
        fail_out_of_memory(context);
    return resized;
}

void *duplicate(Context *context, const void *items, size_t count, size_t size) {
    void *copy = reallocate(context, NULL, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *duplicate_text(Context *context, const char *text, size_t length) {
    char *copy = allocate(context, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

void release(void *block) {
    if (block == NULL)
        return;
    atomic_fetch_sub_explicit(&bytes_in_use, allocation_size(block), memory_order_relaxed);
    free(header_of(block));
}

void release_at(void *address) {
    void *block = NULL;
    memcpy(&block, address, sizeof block);
    release(block);
}

// GMP and FLINT cannot be refused. They get their memory even past the limit, which lies below what the
// system has, and the alarm stops the work that called them.
static void *library_resize(void *block, size_t size) {
    if (size > allocation_size(block) && memory_in_use() + size > byte_limit)
        alarm_raise(ALARM_MEMORY);
    void *resized = resize_block(block, size);
    if (resized == NULL)
        abort();
    return resized;
}

static void *library_allocate(size_t size) {
    return library_resize(NULL, size);
}

static void *library_allocate_zeroed(size_t count, size_t size) {
    return memset(library_allocate(count * size), 0, count * size);
}

static void *gmp_resize(void *block, size_t old_size, size_t size) {
    (void)old_size;
    return library_resize(block, size);
}

static void gmp_release(void *block, size_t size) {
    (void)size;
    release(block);
}

static size_t memory_at_hand(void) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur < bytes)
        bytes = address_space.rlim_cur;
    return bytes;
}

void memory_start(void) {
    byte_limit = memory_at_hand() / 3 * 2;
    mp_set_memory_functions(library_allocate, gmp_resize, gmp_release);
    __flint_set_memory_functions(library_allocate, library_allocate_zeroed, library_resize, release);
}
