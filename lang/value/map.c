#include "lang/value/collections.h"

// Most maps are records of a few entries, for which a hash table is slower and larger.
enum { LARGEST_UNINDEXED = 8 };

Value map_value(Context *context) {
    return shared_value(context, VALUE_MAP, sizeof(Map));
}

Value *map_find(const Map *map, const char *key, size_t length) {
    if (map->index) {
        uint32_t position = key_table_find(map->index, key, length);
        return position == NO_INDEX ? NULL : &map->items[position].value;
    }
    for (size_t i = 0; i < map->count; i++) {
        const String *own = map->items[i].key.string;
        if (own->length == length && memcmp(own->text, key, length) == 0)
            return &map->items[i].value;
    }
    return NULL;
}

Value map_get(const Map *map, const char *key) {
    const Value *found = map_find(map, key, strlen(key));
    return found ? *found : FAILED;
}

static bool index_key(Context *context, KeyTable *index, Value key) {
    return key_table_add(context, index, key.string->text, key.string->length) != NO_INDEX;
}

static bool build_index(Context *context, Map *map) {
    SCOPED(KeyTable) index = {0};
    for (size_t i = 0; i < map->count; i++)
        if (!index_key(context, &index, map->items[i].key))
            return false;
    map->index = duplicate(context, &index, 1, sizeof index);
    if (map->index)
        index = (KeyTable){0};
    return map->index != NULL;
}

static Value *add_entry(Context *context, Map *map, Value key) {
    if (!vector_reserve(context, map, 1) || !map->items ||
        (!map->index && map->count >= LARGEST_UNINDEXED && !build_index(context, map)) ||
        (map->index && !index_key(context, map->index, key)))
        return NULL;
    map->items[map->count] = (MapEntry){value_copy(key), NIL};
    return &map->items[map->count++].value;
}

Value *map_place(Context *context, Value *map, Value key) {
    if (!make_unique(context, map))
        return NULL;
    Value *found = map_find(map->map, key.string->text, key.string->length);
    return found ? found : add_entry(context, map->map, key);
}

bool map_put_value(Context *context, Value *map, Value owned_key, Value owned) {
    bool usable = !is_failed(*map) && !is_failed(owned_key) && !is_failed(owned) && keep_going(context);
    Value *place = usable ? map_place(context, map, owned_key) : NULL;
    value_release(owned_key);
    if (place) {
        value_replace(place, owned);
        return true;
    }
    value_release(owned);
    value_replace(map, FAILED);
    return false;
}

bool map_put(Context *context, Value *map, const char *key, Value owned) {
    return map_put_value(context, map, string_value(context, key), owned);
}
