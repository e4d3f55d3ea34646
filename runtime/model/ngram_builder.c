#include "runtime/model/ngram_builder.h"

#include <string.h>

#include "runtime/base/number_text.h"

void ngram_builder_clear(NgramBuilder *builder) {
    key_table_clear(&builder->links);
    numbers_reset(builder->probabilities.items, builder->probabilities.count);
    numbers_reset(builder->backoffs.items, builder->backoffs.count);
    RELEASE_ALL(builder->probabilities.items, builder->backoffs.items);
    *builder = (NgramBuilder){0};
}

static bool is_unset(Number probability) {
    return number_sign(probability) < 0;
}

uint32_t ngram_builder_node(Context *context, NgramBuilder *builder, uint32_t parent, Symbol symbol) {
    uint32_t key = key_table_add(context, &builder->links, &(NgramLink){parent, symbol}, sizeof(NgramLink));
    if (key == NO_INDEX || !keep_going(context))
        return NO_INDEX;
    while (builder->backoffs.count <= key + 1)
        if (!vector_push(context, &builder->probabilities, number_integer(-1)) ||
            !vector_push(context, &builder->backoffs, number_integer(1)))
            return NO_INDEX;
    return key + 1;
}

static bool check_order(Context *context, uint32_t order) {
    return (order >= 1 && order <= NGRAM_MAX_ORDER) ||
           fail(context, "the order of an n-gram model must be from 1 to %d, not %u", NGRAM_MAX_ORDER, order);
}

static bool check_weight(Context *context, Number weight) {
    return (number_is_finite(weight) && number_sign(weight) >= 0) ||
           fail(context, "an n-gram cannot have the weight %s", number_brief(weight).text);
}

static uint32_t step(Context *context, NgramBuilder *builder, uint32_t *recent, NgramLink link) {
    if (*recent != NGRAM_ROOT && *recent != NO_INDEX) {
        NgramLink known = ngram_builder_link(builder, *recent);
        if (known.parent == link.parent && known.symbol == link.symbol)
            return *recent;
    }
    return *recent = ngram_builder_node(context, builder, link.parent, link.symbol);
}

bool ngram_builder_add(Context *context, NgramBuilder *builder, Word gram, Number probability,
                       Number backoff) {
    if (!check_order(context, builder->order) || !check_weight(context, probability) ||
        !check_weight(context, backoff))
        return false;
    if (gram.length == 0 || gram.length > builder->order)
        return fail(context, "a model of order %u cannot have an n-gram of %zu symbols", builder->order,
                    gram.length);
    uint32_t node = NGRAM_ROOT;
    for (size_t i = 0; i < gram.length && node != NO_INDEX; i++) {
        Symbol symbol = gram.symbols[i];
        if ((symbol == START_OF_WORD && i > 0) || (symbol == END_OF_WORD && i + 1 < gram.length))
            return fail(context, "an n-gram cannot have the start or the end of the word inside it");
        node = step(context, builder, &builder->recent[i], (NgramLink){node, symbol});
    }
    if (node == NO_INDEX)
        return false;
    if (!is_unset(builder->probabilities.items[node]))
        return fail(context, "this n-gram is listed twice");
    ngram_builder_set(builder, node, number_copy(probability), number_copy(backoff));
    return true;
}

// The symbols of the alphabet, the start and the end, as 0, 1, ...
static uint32_t symbol_rank(Symbol symbol, uint32_t symbol_count) {
    return symbol < symbol_count ? symbol : symbol_count + (symbol == END_OF_WORD);
}

static bool add_missing_unigrams(Context *context, NgramBuilder *builder, uint32_t symbol_count) {
    for (uint32_t rank = 0; rank < symbol_count + 2; rank++) {
        Symbol boundary = rank == symbol_count ? START_OF_WORD : END_OF_WORD;
        Symbol symbol = rank < symbol_count ? rank : boundary;
        uint32_t node = ngram_builder_node(context, builder, NGRAM_ROOT, symbol);
        if (node == NO_INDEX)
            return false;
        if (symbol == START_OF_WORD || is_unset(builder->probabilities.items[node]))
            number_replace(&builder->probabilities.items[node], number_integer(0));
    }
    number_replace(&builder->probabilities.items[NGRAM_ROOT], number_integer(1));
    return true;
}

// The builder's nodes but the root, by a counting sort on their last symbols.
static uint32_t *nodes_by_symbol(Context *context, const NgramBuilder *builder, uint32_t symbol_count) {
    uint32_t count = builder->links.count;
    SCOPED_MEMORY uint32_t *starts = ALLOCATE(context, (size_t)symbol_count + 3, uint32_t);
    uint32_t *sorted = starts ? ALLOCATE(context, count, uint32_t) : NULL;
    if (sorted == NULL)
        return NULL;
    for (uint32_t node = 1; node <= count; node++)
        starts[symbol_rank(ngram_builder_link(builder, node).symbol, symbol_count) + 1]++;
    for (uint32_t rank = 0; rank < symbol_count + 2; rank++)
        starts[rank + 1] += starts[rank];
    for (uint32_t node = 1; node <= count; node++)
        sorted[starts[symbol_rank(ngram_builder_link(builder, node).symbol, symbol_count)]++] = node;
    return sorted;
}

// Lays the trie out breadth first. Gives the builder's number for each node.
static uint32_t *lay_out(Context *context, const NgramBuilder *builder, Ngram *ngram) {
    uint32_t count = ngram->node_count;
    SCOPED_MEMORY uint32_t *sorted = nodes_by_symbol(context, builder, machine_symbol_count(&ngram->machine));
    SCOPED_MEMORY uint32_t *first_child = ALLOCATE(context, count, uint32_t);
    SCOPED_MEMORY uint32_t *sibling = ALLOCATE(context, count, uint32_t);
    uint32_t *original = sorted && first_child && sibling ? ALLOCATE(context, count, uint32_t) : NULL;
    if (original == NULL)
        return NULL;
    for (uint32_t i = count - 1; i-- > 0;) {
        uint32_t parent = ngram_builder_link(builder, sorted[i]).parent;
        sibling[sorted[i]] = first_child[parent];
        first_child[parent] = sorted[i];
    }
    uint32_t placed = 1;
    for (uint32_t node = 0; node < count; node++) {
        ngram->rows[node] = placed;
        for (uint32_t child = first_child[original[node]]; child != 0; child = sibling[child], placed++) {
            original[placed] = child;
            ngram->parents[placed] = node;
            ngram->symbols[placed] = ngram_builder_link(builder, child).symbol;
        }
    }
    ngram->rows[count] = count;
    return original;
}

// Moves the numbers into the order of the model, and frees the old array.
static Number *reordered(Context *context, Number **items, size_t *count, const uint32_t *original) {
    Number *numbers = numbers_create(context, *count);
    if (numbers == NULL)
        return NULL;
    for (size_t node = 0; node < *count; node++)
        numbers[node] = (*items)[original[node]];
    release(TAKE(*items));
    *count = 0;
    return numbers;
}

// Finds the suffix as Aho and Corasick do. Shorter nodes are complete, so backing off can be followed too.
static void link_node(Ngram *ngram, uint32_t node, Number *probabilities, const Number *backoffs) {
    if (ngram->parents[node] == NGRAM_ROOT)
        return;
    Number *missing = is_unset(probabilities[node]) ? &probabilities[node] : NULL;
    if (missing)
        *missing = number_integer(1);
    uint32_t suffix = NO_INDEX;
    for (uint32_t history = ngram->parents[node]; suffix == NO_INDEX; history = ngram->suffixes[history]) {
        if (missing)
            number_scale(missing, backoffs[history]);
        suffix = ngram_child(ngram, ngram->suffixes[history], ngram->symbols[node]);
    }
    if (missing)
        number_scale(missing, probabilities[suffix]);
    ngram->suffixes[node] = suffix;
}

static bool link_nodes(Context *context, Ngram *ngram, Number *probabilities, Number *backoffs) {
    uint32_t first_longest = 0;
    for (uint32_t length = 0; length < ngram->order; length++)
        first_longest = ngram->rows[first_longest];
    Machine *machine = &ngram->machine;
    machine->is_exact = machine->is_deterministic = machine->is_stochastic = machine->is_endless = true;
    for (uint32_t node = 1; node < ngram->node_count && keep_going(context); node++) {
        bool is_end = ngram->symbols[node] == END_OF_WORD;
        if (is_end || node >= first_longest)
            number_replace(&backoffs[node], number_integer(1));
        link_node(ngram, node, probabilities, backoffs);
        bool matters = ngram->rows[node] < ngram->rows[node + 1] || !number_is_one(backoffs[node]);
        ngram->targets[node] = matters ? node : ngram->targets[ngram->suffixes[node]];
        machine->is_exact &= number_is_exact(probabilities[node]) && number_is_exact(backoffs[node]);
        machine->is_endless &= !is_end || number_is_zero(probabilities[node]);
    }
    return !context_failed(context) && keep_going(context);
}

static bool fill(Context *context, NgramBuilder *builder, Ngram *ngram) {
    SCOPED_MEMORY uint32_t *original = lay_out(context, builder, ngram);
    if (original == NULL)
        return false;
    key_table_clear(&builder->links);
    SCOPED_NUMBERS Number *probabilities =
        reordered(context, &builder->probabilities.items, &builder->probabilities.count, original);
    SCOPED_NUMBERS Number *backoffs =
        reordered(context, &builder->backoffs.items, &builder->backoffs.count, original);
    bool fits = true;
    return probabilities && backoffs && link_nodes(context, ngram, probabilities, backoffs) &&
           weights_adopt(context, &ngram->probabilities, TAKE(probabilities), ngram->machine.is_exact,
                         &fits) &&
           weights_adopt(context, &ngram->backoffs, TAKE(backoffs), ngram->machine.is_exact, &fits);
}

static Symbol find_unknown_symbol(const Names *alphabet) {
    Symbol symbol = names_find(alphabet, "<unk>", strlen("<unk>"));
    return symbol != NO_INDEX ? symbol : names_find(alphabet, "<UNK>", strlen("<UNK>"));
}

Ngram *ngram_finish(Context *context, NgramBuilder *builder, const Names *alphabet) {
    if (!check_order(context, builder->order) ||
        !add_missing_unigrams(context, builder, names_count(alphabet)))
        return NULL;
    SCOPED(Ngram) *ngram = machine_allocate(context, sizeof *ngram, &ngram_operations, alphabet);
    if (ngram == NULL)
        return NULL;
    size_t count = ngram->node_count = builder->links.count + 1;
    ngram->machine.unknown_symbol = find_unknown_symbol(alphabet);
    ngram->order = builder->order;
    ngram->parents = ALLOCATE(context, count, uint32_t);
    ngram->symbols = ALLOCATE(context, count, Symbol);
    ngram->rows = ALLOCATE(context, count + 1, uint32_t);
    ngram->suffixes = ALLOCATE(context, count, uint32_t);
    ngram->targets = ALLOCATE(context, count, State);
    bool has_room = ngram->parents && ngram->symbols && ngram->rows && ngram->suffixes && ngram->targets;
    return has_room && fill(context, builder, ngram) ? TAKE(ngram) : NULL;
}
