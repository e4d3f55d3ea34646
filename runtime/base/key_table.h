// A hash table that numbers its keys 0, 1, 2, ... in order of arrival. Keys are byte strings: names, pairs
// and sets of states, contexts. Values go in the caller's own arrays. A table that is all zeros is empty.
#pragma once

#include "runtime/base/vector.h"

typedef struct {
    uint32_t hash;
    uint32_t successor; // The key's number plus one, and 0 in a free slot.
} KeySlot;

typedef struct {
    uint32_t count;
    bool terminated;    // Set before the first addition, it has a zero byte stored after each key.
    VECTOR(char) bytes; // The keys end to end, so keys made of indices stay aligned.
    SizeVector ends;
    KeySlot *slots;
    size_t slot_count;
} KeyTable;

// The number of the key, which is `table->count - 1` if it is new; NO_INDEX after an error.
// Adding may move the stored keys, so the key must not point into the table.
uint32_t key_table_add(Context *context, KeyTable *table, const void *key, size_t size);

// NO_INDEX if it is not there.
uint32_t key_table_find(const KeyTable *table, const void *key, size_t size);

static inline uint32_t key_table_add_pair(Context *context, KeyTable *table, uint32_t a, uint32_t b) {
    return key_table_add(context, table, (uint32_t[]){a, b}, 2 * sizeof a);
}

static inline uint32_t key_table_find_pair(const KeyTable *table, uint32_t a, uint32_t b) {
    return key_table_find(table, (uint32_t[]){a, b}, 2 * sizeof a);
}

static inline size_t key_table_start(const KeyTable *table, uint32_t index) {
    return index == 0 ? 0 : table->ends.items[index - 1] + table->terminated;
}

// Valid until the next addition.
static inline const void *key_table_key(const KeyTable *table, uint32_t index) {
    return table->bytes.items + key_table_start(table, index);
}

static inline size_t key_table_key_size(const KeyTable *table, uint32_t index) {
    return table->ends.items[index] - key_table_start(table, index);
}

// Into an empty table, without hashing a key again.
bool key_table_copy(Context *context, KeyTable *copy, const KeyTable *table);

// Forgets the keys, in time proportional to their number, and keeps most of the memory.
void key_table_reset(KeyTable *table);
void key_table_clear(KeyTable *table);
DEFINE_SCOPED_VALUE(KeyTable, key_table_clear)

static inline uint64_t mix_bits(uint64_t bits) {
    __uint128_t product = (__uint128_t)bits * 0x9E3779B97F4A7C15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *bytes, size_t size);
