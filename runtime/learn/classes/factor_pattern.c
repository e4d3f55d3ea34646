// The factors of sl, tsl, sp and slp. One waits for its blocks in order, and then follows a window of the
// last symbols on its tier. The stage of a key is where the awaited block starts in `blocks`, and the detail
// is how much of it has been matched. Past the last block, the detail says whether the window has backed off.

#include <string.h>

#include "runtime/learn/classes/factor.h"

// The length of the longest start of the block that the text ends with, once the value follows a match.
static uint32_t extend_match(const uint32_t *block, uint32_t matched, uint32_t value) {
    for (uint32_t length = matched + 1; length > 0; length--)
        if (block[length - 1] == value &&
            memcmp(block, block + matched + 1 - length, (length - 1) * sizeof *block) == 0)
            return length;
    return 0;
}

static void forget_oldest(IndexVector *key) {
    key->count--;
    memmove(key->items + KEY_HEAD, key->items + KEY_HEAD + 1, (key->count - KEY_HEAD) * sizeof *key->items);
}

static bool move(Context *context, Factor *factor, IndexVector *key, uint32_t value) {
    if (key->items[KEY_STAGE] < factor->blocks.length) {
        const uint32_t *block = factor->blocks.symbols + key->items[KEY_STAGE];
        uint32_t matched = extend_match(block + 1, key->items[KEY_DETAIL], value);
        key->items[KEY_STAGE] += matched == block[0] ? block[0] + 1 : 0;
        key->items[KEY_DETAIL] = matched == block[0] ? 0 : matched;
        return true;
    }
    if (factor->tier && !factor->tier[value])
        return true;
    if (!vector_push(context, key, value))
        return false;
    if (key->count > KEY_HEAD + factor->memory)
        forget_oldest(key);
    if (key->count == KEY_HEAD + factor->memory)
        key->items[KEY_DETAIL] = false;
    return true;
}

// The pieces are the proper prefixes of the full windows that were visited, the empty one always among them.
static bool collect_prefixes(Context *context, Factor *factor) {
    if (key_table_add(context, &factor->pieces, "", 0) == NO_INDEX)
        return false;
    for (State state = 0; state < factor->visited; state++) {
        Word key = factor_key(factor, state);
        for (size_t length = 1; key.length == KEY_HEAD + factor->memory && length < factor->memory; length++)
            if (key_table_add_word(context, &factor->pieces, (Word){key.symbols + KEY_HEAD, length}) ==
                NO_INDEX)
                return false;
        if (!keep_going(context))
            return false;
    }
    return true;
}

// As in Aho and Corasick's automaton, only the longest suffix that starts a visited window matters.
static bool back_off(Context *context, Factor *factor, State source, IndexVector *key) {
    (void)source;
    if (key->items[KEY_STAGE] < factor->blocks.length || factor->memory == 0)
        return true;
    if (factor->pieces.count == 0 && !collect_prefixes(context, factor))
        return false;
    key->items[KEY_DETAIL] = true;
    while (key_table_find(&factor->pieces, key->items + KEY_HEAD,
                          (key->count - KEY_HEAD) * sizeof(uint32_t)) == NO_INDEX)
        forget_oldest(key);
    return true;
}

static void append_name(Text *text, const Factor *factor, Word key) {
    const Names *values = factor->view->values;
    const uint32_t *blocks = factor->blocks.symbols;
    uint32_t stage = key.symbols[KEY_STAGE];
    for (uint32_t start = 0; start < stage; start += blocks[start] + 1) {
        text_append(text, start > 0 && factor->memory == 0 && values->has_long_names ? " " : "");
        word_append(text, values, (Word){blocks + start + 1, blocks[start]});
        text_append(text, factor->memory > 0 ? "…" : "");
    }
    if (stage < factor->blocks.length) {
        word_append(text, values, (Word){blocks + stage + 1, key.symbols[KEY_DETAIL]});
        return;
    }
    text_append(text, key.symbols[KEY_DETAIL] ? "?" : "");
    word_append(text, values, (Word){key.symbols + KEY_HEAD, key.length - KEY_HEAD});
}

const FactorRule pattern_rule = {move, back_off, append_name};
