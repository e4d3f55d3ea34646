// The factor of pt. A key lists, ascending, the subsequences that have been seen; each is a piece, which is
// stored as its values. A detail of 1 marks the one state from which no visited state can be reached.

#include <string.h>

#include "runtime/learn/classes/factor.h"

static Word piece_at(const Factor *factor, uint32_t piece) {
    return (Word){key_table_key(&factor->pieces, piece),
                  key_table_key_size(&factor->pieces, piece) / sizeof(uint32_t)};
}

// Numbering the single values first makes the order of the states follow the alphabet.
static bool number_values(Context *context, Factor *factor) {
    for (uint32_t value = factor->pieces.count; value < view_stop(factor->view); value++)
        if (key_table_add(context, &factor->pieces, &value, sizeof value) == NO_INDEX)
            return false;
    return true;
}

static bool add_extensions(Context *context, Factor *factor, IndexVector *key, uint32_t value) {
    SCOPED_MEMORY IndexVector longer = {0};
    for (size_t i = KEY_HEAD, count = key->count; i < count; i++) {
        Word piece = piece_at(factor, key->items[i]);
        if (piece.length == factor->memory)
            continue;
        longer.count = 0;
        if (!index_vector_append(context, &longer, piece.symbols, piece.length) ||
            !vector_push(context, &longer, value))
            return false;
        uint32_t number = key_table_add(context, &factor->pieces, longer.items, longer.count * sizeof value);
        if (number == NO_INDEX || !vector_push(context, key, number) || !keep_going(context))
            return false;
    }
    if (factor->pieces.count <= context->limits.max_states)
        return true;
    fail_limit(context, "pt(%u) would remember more than %zu subsequences", factor->memory + 1,
               context->limits.max_states);
    return hint(context, "use a smaller k");
}

static bool move(Context *context, Factor *factor, IndexVector *key, uint32_t value) {
    if (factor->memory == 0 || key->items[KEY_DETAIL])
        return true;
    if (!number_values(context, factor) || !add_extensions(context, factor, key, value) ||
        !vector_push(context, key, value))
        return false;
    indices_sort(key->items + KEY_HEAD, key->count - KEY_HEAD);
    size_t kept = KEY_HEAD + 1;
    for (size_t i = kept; i < key->count; i++)
        if (key->items[i] != key->items[kept - 1])
            key->items[kept++] = key->items[i];
    key->count = kept;
    return true;
}

static bool list_holders(Context *context, Factor *factor) {
    factor->holders = ALLOCATE(context, factor->pieces.count, IndexVector);
    factor->subset = NO_INDEX;
    for (State state = 0; factor->holders && state < factor->visited; state++) {
        Word key = factor_key(factor, state);
        for (size_t i = KEY_HEAD; i < key.length; i++)
            if (!vector_push(context, &factor->holders[key.symbols[i]], state))
                return false;
    }
    return factor->holders != NULL;
}

static bool holds_all(Word holder, Word key) {
    size_t found = KEY_HEAD;
    for (size_t i = KEY_HEAD; holder.length - i >= key.length - found && found < key.length; i++) {
        if (holder.symbols[i] > key.symbols[found])
            return false;
        found += holder.symbols[i] == key.symbols[found];
    }
    return found == key.length;
}

static bool list_supersets(Context *context, Factor *factor, State subset) {
    Word key = factor_key(factor, subset);
    const IndexVector *fewest = NULL;
    for (size_t i = KEY_HEAD; i < key.length; i++)
        if (fewest == NULL || factor->holders[key.symbols[i]].count < fewest->count)
            fewest = &factor->holders[key.symbols[i]];
    factor->subset = subset;
    factor->supersets.count = 0;
    for (size_t i = 0; i < (fewest ? fewest->count : factor->visited); i++) {
        State state = fewest ? fewest->items[i] : (State)i;
        if (holds_all(factor_key(factor, state), key) && !vector_push(context, &factor->supersets, state))
            return false;
    }
    return true;
}

// What has been seen only grows, so a set that no visited state holds can never lead back to one.
static bool blur(Context *context, Factor *factor, State source, IndexVector *key) {
    if ((factor->holders == NULL && !list_holders(context, factor)) ||
        (factor->subset != source && !list_supersets(context, factor, source)))
        return false;
    for (size_t i = 0; i < factor->supersets.count; i++)
        if (holds_all(factor_key(factor, factor->supersets.items[i]), (Word){key->items, key->count}))
            return true;
    key->items[KEY_DETAIL] = 1;
    key->count = KEY_HEAD;
    return true;
}

static void append_name(Text *text, const Factor *factor, Word key) {
    const Names *values = factor->view->values;
    Word seen = {key.symbols + KEY_HEAD, key.length - KEY_HEAD};
    text_append(text, key.symbols[KEY_DETAIL] ? "?" : "");
    if (factor->memory == 1) {
        word_append(text, values, seen);
        return;
    }
    for (size_t i = 0; i < seen.length; i++) {
        text_append(text, i > 0 ? "," : "");
        word_append(text, values, piece_at(factor, seen.symbols[i]));
    }
}

const FactorRule subsequence_rule = {move, blur, append_name};
