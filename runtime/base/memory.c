#include "runtime/base/memory.h"

#include <stdlib.h>
#include <string.h>

#include <flint/flint.h>
#include <gmp.h>
#include <gsl/gsl_errno.h>

#include "runtime/base/system.h"

// What a block costs beyond its bytes: our header and malloc's. Most of a small number's memory is this.
enum { BLOCK_OVERHEAD = 32 };

// Two of the large pages of x86-64.
enum { MIN_LARGE_BLOCK = 4 << 20 };

// The smaller is room enough for any one operation on the largest exact numbers.
enum { LARGEST_RESERVE = 16 << 20, SMALLEST_RESERVE = 8 << 20 };

typedef struct {
    _Alignas(16) size_t size;
} Header;

static atomic_size_t bytes_in_use;
static size_t byte_limit = SIZE_MAX, system_limit = SIZE_MAX;
static long successes_before_failure = -1;

// Never touched. It is given back when the system refuses GMP or FLINT, so that they can finish.
static void *_Atomic reserve;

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
    if (context == NULL || context_failed(context))
        return false;
    bool is_system_limit = system_limit < byte_limit;
    fail_limit(context, "out of memory: this needs more than %.4g MB",
               (double)(is_system_limit ? system_limit : byte_limit) / (1 << 20));
    context->error.is_out_of_memory = true;
    return is_system_limit ? hint(context, "that is all that the system gives this process")
                           : hint(context, "--max-memory sets the limit");
}

static bool restore_reserve(void) {
    for (size_t size = LARGEST_RESERVE; reserve == NULL && size >= SMALLEST_RESERVE; size /= 2)
        free(atomic_exchange(&reserve, malloc(size)));
    return reserve != NULL;
}

// While the reserve is spent, what is left of it belongs to the libraries.
static bool has_room(size_t extra) {
    return memory_in_use() + extra <= byte_limit && restore_reserve();
}

static bool may_grow(size_t old_size, size_t new_size) {
    if (successes_before_failure >= 0 && successes_before_failure-- == 0)
        return false;
    return new_size <= old_size || (new_size <= PTRDIFF_MAX / 2 && has_room(new_size - old_size));
}

static size_t cost_of(const void *block) {
    return block ? allocation_size(block) + BLOCK_OVERHEAD : 0;
}

static void *account_for(Header *header, size_t old_cost, size_t size) {
    if (header == NULL)
        return NULL;
    header->size = size;
    if (size >= MIN_LARGE_BLOCK)
        prefer_large_pages(header, sizeof *header + size);
    atomic_fetch_add_explicit(&bytes_in_use, size + BLOCK_OVERHEAD - old_cost, memory_order_relaxed);
    return header + 1;
}

static void *resize_block(void *block, size_t size) {
    size_t old_cost = cost_of(block);
    return account_for(realloc(block ? header_of(block) : NULL, sizeof(Header) + size), old_cost, size);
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
    atomic_fetch_sub_explicit(&bytes_in_use, cost_of(block), memory_order_relaxed);
    free(header_of(block));
}

void release_each(void *const *blocks, size_t count) {
    for (size_t i = 0; i < count; i++)
        release(blocks[i]);
}

void release_at(void *address) {
    void *block = NULL;
    memcpy(&block, address, sizeof block);
    release(block);
}

// GMP and FLINT cannot be refused. They get their memory even past the limit, or else out of the reserve,
// and the alarm stops the work that called them.
static void *library_resize(void *block, size_t size) {
    if (size > allocation_size(block) && alarm_current() < ALARM_MEMORY && !has_room(size))
        alarm_raise(ALARM_MEMORY);
    void *resized = resize_block(block, size);
    if (resized)
        return resized;
    alarm_raise(ALARM_MEMORY);
    free(atomic_exchange(&reserve, NULL));
    resized = resize_block(block, size);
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

void memory_start(void) {
    restore_reserve();
    system_limit = memory_at_hand();
    byte_limit = system_limit / 3 * 2;
    mp_set_memory_functions(library_allocate, gmp_resize, gmp_release);
    __flint_set_memory_functions(library_allocate, library_allocate_zeroed, library_resize, release);
    gsl_set_error_handler_off(); // Or it would abort when it lacks memory or does not converge.
}
