// The factor of pt. A key lists, ascending, the subsequences that have been seen; each is a piece, which is
// stored as its values. A detail of 1 marks the one state from which no visited state can be reached.

#include <string.h>

#include "runtime/learn/classes/factor.h"

static bool add_extensions(Context *context, Factor *factor, IndexVector *key, uint32_t value) {
    SCOPED_MEMORY IndexVector longer = {0};
    for (size_t i = KEY_HEAD, count = key->count; i < count; i++) {
        Word piece = key_table_word(&factor->pieces, key->items[i]);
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

// The pieces before `known` are in order already.
static void sort_pieces(IndexVector *key, size_t known) {
    if (key->count > known + 1) {
        indices_sort(key->items + KEY_HEAD, key->count - KEY_HEAD);
        return;
    }
    uint32_t added = key->items[known];
    size_t place = known;
    for (; place > KEY_HEAD && key->items[place - 1] > added; place--)
        key->items[place] = key->items[place - 1];
    key->items[place] = added;
}

static bool move(Context *context, Factor *factor, IndexVector *key, uint32_t value) {
    if (factor->memory == 0 || key->items[KEY_DETAIL])
        return true;
    // Numbering the single values first makes the order of the states follow the alphabet.
    for (uint32_t single = factor->pieces.count; single < view_stop(factor->view); single++)
        if (key_table_add(context, &factor->pieces, &single, sizeof single) == NO_INDEX)
            return false;
    size_t known = key->count;
    if (!add_extensions(context, factor, key, value) || !vector_push(context, key, value))
        return false;
    sort_pieces(key, known);
    size_t kept = KEY_HEAD + 1;
    for (size_t i = kept; i < key->count; i++)
        if (key->items[i] != key->items[kept - 1])
            key->items[kept++] = key->items[i];
    key->count = kept;
    return true;
}

static uint64_t sketch_of(Word key) {
    uint64_t sketch = 0;
    for (size_t i = KEY_HEAD; i < key.length; i++)
        sketch |= (uint64_t)1 << key.symbols[i] % 64;
    return sketch;
}

// The state where a word ends holds all that the word's other states do.
static bool list_holders(Context *context, Factor *factor) {
    factor->holders = ALLOCATE(context, factor->pieces.count, IndexVector);
    factor->sketches = ALLOCATE(context, factor->visited, uint64_t);
    factor->subset = NO_INDEX;
    for (State state = 0; !context_failed(context) && state < factor->visited && keep_going(context);
         state++) {
        Word key = factor_key(factor, state);
        factor->sketches[state] = sketch_of(key);
        if (factor_find_step(factor, state, view_stop(factor->view)) == NO_INDEX)
            continue;
        for (size_t i = KEY_HEAD; i < key.length; i++)
            if (!vector_push(context, &factor->holders[key.symbols[i]], state))
                return false;
    }
    return !context_failed(context);
}

static bool holds_all(const Factor *factor, State state, Word key, uint64_t sketch) {
    if ((factor->sketches[state] & sketch) != sketch)
        return false;
    Word holder = factor_key(factor, state);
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
    uint64_t sketch = sketch_of(key);
    const IndexVector *fewest = NULL;
    for (size_t i = KEY_HEAD; i < key.length; i++)
        if (fewest == NULL || factor->holders[key.symbols[i]].count < fewest->count)
            fewest = &factor->holders[key.symbols[i]];
    factor->subset = subset;
    factor->supersets.count = 0;
    for (size_t i = 0; i < (fewest ? fewest->count : factor->visited); i++) {
        State state = fewest ? fewest->items[i] : (State)i;
        if (holds_all(factor, state, key, sketch) && !vector_push(context, &factor->supersets, state))
            return false;
    }
    return true;
}

// What has been seen only grows, so a set that no visited state holds can never lead back to one.
static bool back_off(Context *context, Factor *factor, State source, IndexVector *key) {
    if ((factor->holders == NULL && !list_holders(context, factor)) ||
        (factor->subset != source && !list_supersets(context, factor, source)))
        return false;
    Word grown = {key->items, key->count};
    uint64_t sketch = sketch_of(grown);
    for (size_t i = 0; i < factor->supersets.count; i++)
        if (holds_all(factor, factor->supersets.items[i], grown, sketch))
            return true;
    key->items[KEY_DETAIL] = 1;
    key->count = KEY_HEAD;
    return true;
}

// Words without repeats each reach a state of their own; if only single values are remembered, those in
// ascending order do. They form a tree, whose size a random path down it estimates (Knuth 1975).
static bool add_random_path(Context *context, Factor *factor, Random *random, double *count) {
    SCOPED_MEMORY IndexVector key = {0};
    SCOPED_MEMORY bool *is_used = ALLOCATE(context, view_stop(factor->view), bool);
    State state = 0;
    uint32_t last = 0;
    for (double breadth = 1; is_used && breadth > 0;) {
        State source = state;
        uint32_t children = 0;
        for (uint32_t value = factor->memory == 1 ? last : 0; value < view_stop(factor->view); value++) {
            State target = is_used[value] ? 0 : factor_follow(context, factor, source, value, &key);
            if (target == NO_INDEX || !keep_going(context))
                return false;
            if (!is_used[value] && !factor_key(factor, target).symbols[KEY_DETAIL] &&
                random_below(random, ++children) == 0) {
                state = target;
                last = value;
            }
        }
        is_used[last] = true;
        *count += breadth;
        breadth *= children;
    }
    return is_used != NULL;
}

// Each subset of those has a state. A random path is too unlikely to find a long word's many subsets.
static uint32_t most_values_seen(const Factor *factor) {
    uint32_t most = 0;
    for (State state = 0; state < factor->visited; state++) {
        Word key = factor_key(factor, state);
        while (KEY_HEAD + most < key.length && key.symbols[KEY_HEAD + most] < view_stop(factor->view))
            most++;
    }
    return most;
}

static bool estimate_states(Context *context, Factor *factor, double *count) {
    // Round budgets. Few values are not worth an estimate, and a path costs more the more there are.
    enum { MIN_VALUES = 10, MIN_PATHS = 20, PATHS_TIMES_VALUES = 20000 };
    uint32_t values = view_stop(factor->view);
    *count = 0;
    if (factor->memory == 0 || values < MIN_VALUES)
        return true;
    uint32_t paths = MIN_PATHS + PATHS_TIMES_VALUES / values;
    Random random = random_stream(0, 0);
    for (uint32_t path = 0; path < paths; path++)
        if (!add_random_path(context, factor, &random, count))
            return false;
    *count = fmax(*count / paths, exp2(most_values_seen(factor)));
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
        word_append(text, values, key_table_word(&factor->pieces, seen.symbols[i]));
    }
}

const FactorRule subsequence_rule = {move, back_off, append_name, estimate_states};
