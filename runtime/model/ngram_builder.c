#include "runtime/model/ngram_builder.h"

#include <string.h>

#include "runtime/base/number_text.h"
#include "runtime/base/sort.h"

#define UNSET number_float(-1)

static void weight_list_clear(WeightList *list) {
    numbers_reset(list->numbers.items, list->numbers.count);
    RELEASE_ALL(list->doubles.items, list->numbers.items);
}

void ngram_builder_clear(NgramBuilder *builder) {
    weight_list_clear(&builder->probabilities);
    weight_list_clear(&builder->backoffs);
    key_table_clear(&builder->strays);
    numbers_reset(builder->stray_weights.items, builder->stray_weights.count);
    RELEASE_ALL(builder->symbols.items, builder->rows.items, builder->suffixes.items, builder->parents.items,
                builder->stray_weights.items);
    *builder = (NgramBuilder){0};
}

static size_t weight_list_count(const WeightList *list) {
    return list->doubles.count + list->numbers.count;
}

static bool weight_list_push(Context *context, WeightList *list, double placeholder) {
    return list->numbers.items ? vector_push(context, &list->numbers, number_float(placeholder))
                               : vector_push(context, &list->doubles, placeholder);
}

static bool put(Context *context, WeightList *list, uint32_t node, Number owned) {
    SCOPED_NUMBER Number weight = owned;
    if (node >= weight_list_count(list))
        return true;
    if (!list->numbers.items && number_is_double(weight)) {
        list->doubles.items[node] = weight.mantissa;
        return true;
    }
    if (!list->numbers.items) {
        Number *numbers = ALLOCATE(context, list->doubles.count, Number);
        if (!numbers)
            return false;
        list->numbers.items = numbers;
        list->numbers.capacity = list->doubles.count;
        for (; list->numbers.count < list->doubles.count; list->numbers.count++)
            list->numbers.items[list->numbers.count] = number_float(list->doubles.items[list->numbers.count]);
        release(list->doubles.items);
        list->doubles = (FloatVector){0};
    }
    number_replace(&list->numbers.items[node], number_take(&weight));
    return true;
}

bool ngram_builder_set(Context *context, NgramBuilder *builder, WeightList *list, uint32_t node,
                       Number weight) {
    builder->has_float |= !number_is_exact(weight) && node < weight_list_count(list);
    return put(context, list, node, weight);
}

static bool is_unset(const NgramBuilder *builder, uint32_t node) {
    return number_sign(weight_list_get(&builder->probabilities, node)) < 0;
}

// The n-grams that are laid out, as a model with no weights.
static Ngram trie_of(const NgramBuilder *builder) {
    return (Ngram){.node_count = builder->firsts[builder->closed + 1],
                   .context_count = builder->firsts[builder->closed],
                   .symbols = builder->symbols.items,
                   .rows = builder->rows.items};
}

static bool add_node(Context *context, NgramBuilder *builder, Symbol symbol, bool is_context) {
    if (builder->symbols.count > INT32_MAX)
        return fail_limit(context, "the model would have more than %d n-grams", INT32_MAX);
    return vector_push(context, &builder->symbols, symbol) &&
           weight_list_push(context, &builder->probabilities, -1) &&
           (!is_context || weight_list_push(context, &builder->backoffs, 1)) && keep_going(context);
}

static bool start(Context *context, NgramBuilder *builder) {
    if (builder->symbols.count > 0)
        return true;
    builder->firsts[1] = 1;
    return ((builder->order >= 1 && builder->order <= NGRAM_MAX_ORDER) ||
            fail(context, "the order of an n-gram model must be from 1 to %d, not %u", NGRAM_MAX_ORDER,
                 builder->order)) &&
           add_node(context, builder, 0, true) && vector_push(context, &builder->rows, 1);
}

static bool fail_twice(Context *context) {
    return fail(context, "this n-gram is listed twice");
}

bool ngram_builder_append(Context *context, NgramBuilder *builder, uint32_t parent, Symbol symbol) {
    if (builder->parents.count > 0) {
        uint32_t last = builder->parents.items[builder->parents.count - 1];
        int order = parent != last ? COMPARE(parent, last)
                                   : COMPARE(symbol, builder->symbols.items[builder->symbols.count - 1]);
        if (order == 0)
            return fail_twice(context);
        builder->is_unsorted |= order < 0;
    }
    return vector_push(context, &builder->parents, parent) &&
           add_node(context, builder, symbol, builder->closed + 1 < builder->order);
}

static bool add_missing_unigrams(Context *context, NgramBuilder *builder) {
    uint32_t count = names_count(builder->alphabet);
    SCOPED_MEMORY bool *is_listed = ALLOCATE(context, (size_t)count + 2, bool);
    for (size_t node = 1; is_listed && node < builder->symbols.count; node++)
        is_listed[ngram_rank(builder->symbols.items[node], count)] = true;
    for (uint32_t rank = 0; is_listed && rank < count + 2; rank++)
        if (!is_listed[rank] && !ngram_builder_append(context, builder, NGRAM_ROOT,
                                                      rank < count    ? rank
                                                      : rank == count ? START_OF_WORD
                                                                      : END_OF_WORD))
            return false;
    return is_listed != NULL;
}

static bool permute(Context *context, void *items, size_t size, const uint32_t *order, size_t count) {
    SCOPED_MEMORY char *old = duplicate(context, items, count, size);
    for (size_t i = 0; old && i < count; i++)
        memcpy((char *)items + i * size, old + order[i] * size, size);
    return old != NULL;
}

static bool permute_weights(Context *context, WeightList *list, uint32_t first, const uint32_t *order,
                            size_t count) {
    if (weight_list_count(list) <= first)
        return true;
    return list->numbers.items ? permute(context, list->numbers.items + first, sizeof(Number), order, count)
                               : permute(context, list->doubles.items + first, sizeof(double), order, count);
}

static int compare_symbols(const void *a, const void *b, void *symbols) {
    return COMPARE(((const Symbol *)symbols)[*(const uint32_t *)a],
                   ((const Symbol *)symbols)[*(const uint32_t *)b]);
}

static bool fail_repeated(Context *context, const NgramBuilder *builder, uint32_t parent, Symbol symbol) {
    Ngram trie = trie_of(builder);
    Symbol buffer[NGRAM_MAX_ORDER];
    Word prefix = ngram_spell(&trie, parent, buffer);
    SCOPED(Text) name = {0};
    for (size_t i = 0; i < prefix.length; i++)
        text_printf(&name, "%s ", ngram_symbol_name(builder->alphabet, prefix.symbols[i]));
    return fail(context, "the n-gram \"%s%s\" is listed twice", text_string(&name),
                ngram_symbol_name(builder->alphabet, symbol));
}

// A counting sort by parent, for which the rows are ready, and then one of each row that needs it.
static bool sort_next_length(Context *context, NgramBuilder *builder) {
    uint32_t first_parent = builder->firsts[builder->closed];
    uint32_t first = builder->firsts[builder->closed + 1];
    size_t count = builder->parents.count;
    uint32_t *rows = builder->rows.items;
    Symbol *symbols = builder->symbols.items + first;
    SCOPED_MEMORY uint32_t *order = ALLOCATE(context, count, uint32_t);
    for (uint32_t i = 0; order && i < count; i++)
        order[rows[builder->parents.items[i]]++ - first] = i;
    if (order == NULL)
        return false;
    memmove(rows + first_parent + 1, rows + first_parent, (first - first_parent) * sizeof *rows);
    rows[first_parent] = first;
    release(builder->parents.items);
    builder->parents = (IndexVector){0};
    for (uint32_t parent = first_parent; parent < first; parent++) {
        uint32_t *row = order + (rows[parent] - first);
        size_t size = rows[parent + 1] - rows[parent];
        size_t sorted = 1;
        while (sorted < size && symbols[row[sorted - 1]] < symbols[row[sorted]])
            sorted++;
        if (sorted < size && !sort_items(context, row, size, sizeof *row, compare_symbols, symbols))
            return false;
        for (size_t i = 1; sorted < size && i < size; i++)
            if (symbols[row[i - 1]] == symbols[row[i]])
                return fail_repeated(context, builder, parent, symbols[row[i]]);
    }
    return permute(context, symbols, sizeof *symbols, order, count) &&
           permute_weights(context, &builder->probabilities, first, order, count) &&
           permute_weights(context, &builder->backoffs, first, order, count);
}

bool ngram_builder_close(Context *context, NgramBuilder *builder, uint32_t length) {
    if (!start(context, builder))
        return false;
    for (; builder->closed < length; builder->closed++) {
        uint32_t first_parent = builder->firsts[builder->closed];
        uint32_t first = builder->firsts[builder->closed + 1];
        if ((builder->closed == 0 && !add_missing_unigrams(context, builder)) ||
            !vector_reserve(context, &builder->rows, first - first_parent))
            return false;
        uint32_t *rows = builder->rows.items;
        memset(rows + first_parent + 1, 0, (first - first_parent) * sizeof *rows);
        for (size_t i = 0; i < builder->parents.count; i++)
            rows[builder->parents.items[i] + 1]++;
        for (uint32_t parent = first_parent; parent < first; parent++)
            rows[parent + 1] += rows[parent];
        builder->rows.count = first + 1;
        if (builder->is_unsorted && !sort_next_length(context, builder))
            return false;
        builder->firsts[builder->closed + 2] = (uint32_t)builder->symbols.count;
        builder->parents.count = 0;
        builder->is_unsorted = false;
    }
    return keep_going(context);
}

// Among the n-grams that are laid out; NO_INDEX if it is not there.
static uint32_t find_node(NgramBuilder *builder, Word gram) {
    Ngram trie = trie_of(builder);
    uint32_t node = NGRAM_ROOT;
    for (size_t i = 0; i < gram.length && node != NO_INDEX; i++) {
        uint32_t recent = builder->recent[i];
        bool is_same = recent >= trie.rows[node] && recent < trie.rows[node + 1] &&
                       trie.symbols[recent] == gram.symbols[i];
        node = builder->recent[i] = is_same ? recent : ngram_child(&trie, node, gram.symbols[i]);
    }
    return node;
}

static bool add_stray(Context *context, NgramBuilder *builder, Word gram, Number probability,
                      Number backoff) {
    uint32_t count = builder->strays.count;
    uint32_t number = vector_reserve(context, &builder->stray_weights, 2)
                          ? key_table_add_word(context, &builder->strays, gram)
                          : NO_INDEX;
    if (number != count)
        return number != NO_INDEX && (number_sign(probability) < 0 || fail_twice(context));
    return vector_push(context, &builder->stray_weights, number_copy(probability)) &&
           vector_push(context, &builder->stray_weights, number_copy(backoff));
}

static bool add_checked(Context *context, NgramBuilder *builder, Word gram, Number probability,
                        Number backoff) {
    if (!ngram_builder_close(context, builder, (uint32_t)gram.length - 1))
        return false;
    bool is_late = gram.length <= builder->closed;
    uint32_t node = find_node(builder, (Word){gram.symbols, gram.length - !is_late});
    if (node == NO_INDEX)
        return add_stray(context, builder, gram, probability, backoff);
    if (is_late ? !is_unset(builder, node)
                : !ngram_builder_append(context, builder, node, gram.symbols[gram.length - 1]))
        return is_late && fail_twice(context);
    node = is_late ? node : (uint32_t)builder->symbols.count - 1;
    return number_sign(probability) < 0 ||
           (ngram_builder_set(context, builder, &builder->probabilities, node, number_copy(probability)) &&
            ngram_builder_set(context, builder, &builder->backoffs, node, number_copy(backoff)));
}

static bool check_weight(Context *context, Number weight) {
    return (number_is_finite(weight) && number_sign(weight) >= 0) ||
           fail(context, "an n-gram cannot have the weight %s", number_brief(weight).text);
}

bool ngram_builder_add(Context *context, NgramBuilder *builder, Word gram, Number probability,
                       Number backoff) {
    if (!start(context, builder) || !check_weight(context, probability) || !check_weight(context, backoff))
        return false;
    if (gram.length == 0 || gram.length > builder->order)
        return fail(context, "a model of order %u cannot have an n-gram of %zu symbols", builder->order,
                    gram.length);
    for (size_t i = 0; i < gram.length; i++)
        if ((gram.symbols[i] == START_OF_WORD && i > 0) ||
            (gram.symbols[i] == END_OF_WORD && i + 1 < gram.length))
            return fail(context, "an n-gram cannot have the start or the end of the word inside it");
    return add_checked(context, builder, gram, probability, backoff);
}

// Starts again, with the strays and their missing prefixes each among the n-grams of its length.
static bool take_in_strays(Context *context, NgramBuilder *builder) {
    Symbol buffer[NGRAM_MAX_ORDER];
    for (uint32_t stray = 0; stray < builder->strays.count; stray++) {
        Word gram = key_table_word(&builder->strays, stray);
        Word prefix = {memcpy(buffer, gram.symbols, gram.length * sizeof *buffer), gram.length - 1};
        if (find_node(builder, prefix) == NO_INDEX && !add_stray(context, builder, prefix, UNSET, UNSET))
            return false;
    }
    SCOPED(NgramBuilder) old = *builder;
    *builder = (NgramBuilder){old.order, old.alphabet};
    Ngram trie = trie_of(&old);
    bool added = true;
    for (uint32_t length = 1; length <= old.order; length++) {
        for (uint32_t node = old.firsts[length]; added && node < old.firsts[length + 1]; node++)
            added = add_checked(context, builder, ngram_spell(&trie, node, buffer),
                                weight_list_get(&old.probabilities, node),
                                length < old.order ? weight_list_get(&old.backoffs, node) : UNSET);
        for (uint32_t stray = 0; added && stray < old.strays.count; stray++)
            added = key_table_word(&old.strays, stray).length != length ||
                    add_checked(context, builder, key_table_word(&old.strays, stray),
                                old.stray_weights.items[2 * (size_t)stray],
                                old.stray_weights.items[2 * (size_t)stray + 1]);
    }
    return added && ngram_builder_close(context, builder, builder->order);
}

// Finds the suffix as Aho and Corasick do. Shorter nodes are complete, so backing off can be followed too.
static bool link_node(Context *context, NgramBuilder *builder, const Ngram *trie, uint32_t parent,
                      uint32_t node) {
    bool exact = !builder->has_float;
    bool is_missing = is_unset(builder, node);
    Symbol symbol = trie->symbols[node];
    SCOPED_NUMBER Number probability = number_whole(parent != NGRAM_ROOT, exact);
    uint32_t *suffixes = builder->suffixes.items;
    if (parent != NGRAM_ROOT && suffixes[node] == NGRAM_ROOT) {
        suffixes[node] = NO_INDEX;
        for (uint32_t history = parent; suffixes[node] == NO_INDEX; history = suffixes[history]) {
            if (is_missing)
                number_scale(&probability, weight_list_get(&builder->backoffs, history));
            suffixes[node] = ngram_child(trie, suffixes[history], symbol);
        }
        if (is_missing)
            number_scale(&probability, weight_list_get(&builder->probabilities, suffixes[node]));
    }
    return ((!is_missing && symbol != START_OF_WORD) ||
            put(context, &builder->probabilities, node, number_take(&probability))) &&
           ((!is_missing && symbol != END_OF_WORD) ||
            put(context, &builder->backoffs, node, number_whole(1, exact)));
}

static bool link_nodes(Context *context, NgramBuilder *builder) {
    Ngram trie = trie_of(builder);
    if (builder->suffixes.items == NULL)
        builder->suffixes.items = ALLOCATE(context, trie.node_count, uint32_t);
    Number one = number_whole(1, !builder->has_float);
    bool linked = builder->suffixes.items && put(context, &builder->probabilities, NGRAM_ROOT, one) &&
                  put(context, &builder->backoffs, NGRAM_ROOT, one);
    for (uint32_t parent = 0; linked && parent < trie.context_count; parent++)
        for (uint32_t node = trie.rows[parent]; linked && node < trie.rows[parent + 1]; node++)
            linked = link_node(context, builder, &trie, parent, node) && keep_going(context);
    return linked;
}

// Gives back what a vector has to spare, and takes its items.
static void *take_items(Context *context, void *address, size_t count, size_t size) {
    void *items = NULL;
    memcpy(&items, address, sizeof items);
    items = reallocate(context, items, count, size);
    if (items)
        memset(address, 0, sizeof(IndexVector));
    return items;
}

static bool take_weights(Context *context, WeightList *list, bool exact, Weights *weights) {
    if (list->numbers.items == NULL)
        return (weights->doubles =
                    take_items(context, &list->doubles, list->doubles.count, sizeof(double))) != NULL;
    Number *numbers = take_items(context, &list->numbers, list->numbers.count, sizeof(Number));
    return numbers && weights_adopt(context, weights, numbers, exact, &(bool){true});
}

static Symbol find_unknown_symbol(const Names *alphabet) {
    Symbol symbol = names_find(alphabet, "<unk>", strlen("<unk>"));
    return symbol != NO_INDEX ? symbol : names_find(alphabet, "<UNK>", strlen("<UNK>"));
}

Ngram *ngram_finish(Context *context, NgramBuilder *builder) {
    if (!ngram_builder_close(context, builder, builder->order) ||
        (builder->strays.count > 0 && !take_in_strays(context, builder)))
        return NULL;
    release(TAKE(builder->parents.items));
    SCOPED(Ngram) *ngram =
        link_nodes(context, builder)
            ? machine_allocate(context, sizeof *ngram, &ngram_operations, builder->alphabet)
            : NULL;
    if (ngram == NULL)
        return NULL;
    Machine *machine = &ngram->machine;
    machine->unknown_symbol = find_unknown_symbol(builder->alphabet);
    machine->is_exact = !builder->has_float;
    machine->is_deterministic = machine->is_stochastic = machine->is_endless = true;
    ngram->order = builder->order;
    ngram->node_count = trie_of(builder).node_count;
    ngram->context_count = trie_of(builder).context_count;
    ngram->symbols = take_items(context, &builder->symbols, ngram->node_count, sizeof(Symbol));
    ngram->rows = take_items(context, &builder->rows, builder->rows.count, sizeof(uint32_t));
    ngram->suffixes = take_items(context, &builder->suffixes, ngram->node_count, sizeof(uint32_t));
    if (context_failed(context) ||
        !take_weights(context, &builder->probabilities, machine->is_exact, &ngram->probabilities) ||
        !take_weights(context, &builder->backoffs, machine->is_exact, &ngram->backoffs))
        return NULL;
    for (uint32_t node = 1; node < ngram->node_count && machine->is_endless; node++)
        machine->is_endless =
            ngram->symbols[node] != END_OF_WORD || number_is_zero(ngram_probability(ngram, node));
    return TAKE(ngram);
}
