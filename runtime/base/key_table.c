#include "runtime/base/key_table.h"

#include <string.h>

enum { MIN_SLOTS = 16 };

uint64_t hash_bytes(const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    uint64_t hash = mix_bits(size + 0x2545F4914F6CDD1DU);
    for (; size >= sizeof hash; next += sizeof hash, size -= sizeof hash) {
        uint64_t chunk = 0;
        memcpy(&chunk, next, sizeof chunk);
        hash = mix_bits(hash ^ chunk);
    }
    uint64_t tail = 0;
    while (size > 0)
        tail = tail << 8 | next[--size];
    return mix_bits(mix_bits(hash ^ tail));
}

// The slot of the key, or the free one where it belongs.
static KeySlot *find_slot(const KeyTable *table, uint32_t hash, const void *key, size_t size) {
    for (size_t position = hash;; position++) {
        KeySlot *slot = &table->slots[position & (table->slot_count - 1)];
        if (slot->successor == 0 ||
            (slot->hash == hash && key_table_key_size(table, slot->successor - 1) == size &&
             (size == 0 || memcmp(key_table_key(table, slot->successor - 1), key, size) == 0)))
            return slot;
    }
}

static bool grow_slots(Context *context, KeyTable *table) {
    if (table->count > INT32_MAX)
        return fail_limit(context, "a table would have more than %d entries", INT32_MAX);
    size_t slot_count = table->slot_count ? 2 * table->slot_count : MIN_SLOTS;
    SCOPED_MEMORY KeySlot *slots = ALLOCATE(context, slot_count, KeySlot);
    if (slots == NULL)
        return false;
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!keep_going_at(context, i))
            return false;
        if (table->slots[i].successor == 0)
            continue;
        size_t position = table->slots[i].hash;
        while (slots[position & (slot_count - 1)].successor != 0)
            position++;
        slots[position & (slot_count - 1)] = table->slots[i];
    }
    release(table->slots);
    table->slots = TAKE(slots);
    table->slot_count = slot_count;
    return true;
}

uint32_t key_table_add(Context *context, KeyTable *table, const void *key, size_t size) {
    if (table->count >= table->slot_count / 4 * 3 && !grow_slots(context, table))
        return NO_INDEX;
    uint32_t hash = (uint32_t)hash_bytes(key, size);
    KeySlot *slot = find_slot(table, hash, key, size);
    if (slot->successor != 0)
        return slot->successor - 1;
    if (!vector_reserve(context, &table->bytes, size + 1) ||
        !vector_push(context, &table->ends, table->bytes.count + size))
        return NO_INDEX;
    if (size > 0)
        memcpy(table->bytes.items + table->bytes.count, key, size);
    table->bytes.items[table->bytes.count + size] = 0;
    table->bytes.count += size + table->terminated;
    *slot = (KeySlot){.hash = hash, .successor = ++table->count};
    return table->count - 1;
}

uint32_t key_table_find(const KeyTable *table, const void *key, size_t size) {
    if (table->count == 0)
        return NO_INDEX;
    return find_slot(table, (uint32_t)hash_bytes(key, size), key, size)->successor - 1;
}

void key_table_reset(KeyTable *table) {
    if (table->slot_count > 8 * (size_t)table->count + MIN_SLOTS) {
        release(table->slots);
        table->slots = NULL;
        table->slot_count = 0;
    } else if (table->slots) {
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    }
    table->count = 0;
    table->bytes.count = table->ends.count = 0;
}

void key_table_clear(KeyTable *table) {
    RELEASE_ALL(table->bytes.items, table->ends.items, table->slots);
    *table = (KeyTable){0};
}

bool key_table_copy(Context *context, KeyTable *copy, const KeyTable *table) {
    if (table->count == 0)
        return true;
    copy->slots = duplicate(context, table->slots, table->slot_count, sizeof *table->slots);
    if (!copy->slots || !vector_reserve(context, &copy->bytes, table->bytes.count + 1) ||
        !vector_reserve(context, &copy->ends, table->count))
        return false;
    memcpy(copy->bytes.items, table->bytes.items, copy->bytes.count = table->bytes.count);
    memcpy(copy->ends.items, table->ends.items,
           (copy->ends.count = table->count) * sizeof *table->ends.items);
    copy->slot_count = table->slot_count;
    copy->count = table->count;
    return true;
}
