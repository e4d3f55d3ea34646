#include "lang/value/collections.h"
#include "runtime/base/unicode.h"

// Most maps are records of a few entries, for which a hash table is slower and larger.
enum { LARGEST_UNINDEXED = 8 };

Value map_value(Context *context) {
    return shared_value(context, VALUE_MAP, sizeof(Map));
}

static MapEntry *find_entry(const Map *map, const char *key, size_t length) {
    if (map->index) {
        uint32_t position = key_table_find(map->index, key, length);
        return position == NO_INDEX ? NULL : &map->items[position];
    }
    for (size_t i = 0; i < map->count; i++) {
        const String *own = map->items[i].key.string;
        if (own->length == length && memcmp(own->text, key, length) == 0)
            return &map->items[i];
    }
    return NULL;
}

Value *map_find(const Map *map, const char *key, size_t length) {
    MapEntry *entry = find_entry(map, key, length);
    return entry ? &entry->value : NULL;
}

static bool holds_word(const MapEntry *entry, const WordValue *word) {
    const WordValue *own = entry && entry->key.type == VALUE_WORD ? entry->key.word : NULL;
    return own && words_equal(own->alphabet, (Word){own->symbols, own->length}, word->alphabet,
                              (Word){word->symbols, word->length});
}

static bool is_of_characters(const WordValue *word) {
    for (size_t i = 0; i < word->length; i++) {
        size_t length = names_length(word->alphabet, word->symbols[i]);
        if (unicode_grapheme_length(names_text(word->alphabet, word->symbols[i]), length) < length)
            return false;
    }
    return true;
}

static MapEntry *find_in_style(const Map *map, const WordValue *word, WordStyle style, Text *text) {
    Word symbols = {word->symbols, word->length};
    text_truncate(text, 0);
    word_show_in_style(text, word->alphabet, symbols, word_style_after(style, word->alphabet, symbols));
    return find_entry(map, text_string(text), text->length);
}

// Equal words of two alphabets may be shown differently, and different words alike: the symbol ab, and a, b.
// So a word is looked for under each text that it may have. A new one whose usual text is taken gets the
// first that is free: with spaces, then with quotes, then with blanks after those. That is left in
// `free_text`.
static MapEntry *find_word(const Map *map, const WordValue *word, Text *free_text) {
    SCOPED(Text) text = {0};
    WordStyle usual = word->alphabet->has_long_names ? WORD_SPACED : WORD_JOINED;
    MapEntry *first = word->is_respelled ? find_in_style(map, word, usual, &text)
                                         : find_entry(map, word->printed.text, word->printed.length);
    MapEntry *entry = first;
    if (entry && (entry->key.type == VALUE_STRING || holds_word(entry, word)))
        return entry;
    if (usual == WORD_SPACED && is_of_characters(word))
        entry = find_in_style(map, word, WORD_JOINED, &text);
    if (!holds_word(entry, word))
        entry = usual == WORD_SPACED ? first : find_in_style(map, word, WORD_SPACED, &text);
    if (entry && !holds_word(entry, word))
        entry = find_in_style(map, word, WORD_ALL_QUOTED, &text);
    while (entry && !holds_word(entry, word) && !text.failed) {
        text_append_char(&text, ' ');
        entry = find_entry(map, text_string(&text), text.length);
    }
    free_text->failed = text.failed;
    if (!entry && first)
        text_append_bytes(free_text, text_string(&text), text.length);
    return text.failed ? NULL : entry;
}

Value *map_find_value(Context *context, const Map *map, Value key) {
    if (key.type == VALUE_STRING)
        return map_find(map, key.string->text, key.string->length);
    SCOPED(Text) free_text = {0};
    MapEntry *entry = find_word(map, key.word, &free_text);
    return text_check(context, &free_text) && entry ? &entry->value : NULL;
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

static Value *place_word(Context *context, Map *map, Value key) {
    const WordValue *word = key.word;
    SCOPED(Text) free_text = {0};
    MapEntry *entry = find_word(map, word, &free_text);
    if (entry || !text_check(context, &free_text))
        return entry ? &entry->value : NULL;
    if (free_text.length == 0 && !word->is_respelled)
        return add_entry(context, map, key);
    SCOPED(Value)
    own = free_text.length > 0 ? word_respelled(context, word, &free_text)
                               : word_value(context, word->alphabet, word->symbols, word->length);
    return is_failed(own) ? NULL : add_entry(context, map, own);
}

Value *map_place(Context *context, Value *map, Value key) {
    if (!make_unique(context, map))
        return NULL;
    if (key.type == VALUE_WORD)
        return place_word(context, map->map, key);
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
