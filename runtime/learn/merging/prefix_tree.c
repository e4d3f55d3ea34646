#include "runtime/learn/merging/prefix_tree.h"

#include <stdlib.h>

static size_t common_length(Word a, Word b) {
    size_t length = 0;
    while (length < a.length && length < b.length && a.symbols[length] == b.symbols[length])
        length++;
    return length;
}

// Descending, since each new arc goes to the front of its state's list.
static int compare_rows(const void *first, const void *second, void *sample) {
    Word a = sample_word(sample, *(const size_t *)first);
    Word b = sample_word(sample, *(const size_t *)second);
    size_t common = common_length(a, b);
    if (common == a.length || common == b.length)
        return (a.length < b.length) - (a.length > b.length);
    return a.symbols[common] < b.symbols[common] ? 1 : -1;
}

// Makes room for just the nodes that the rows, in this order, will need.
static bool reserve_nodes(Context *context, PrefixTree *tree, const Sample *sample, const size_t *rows) {
    size_t count = 1;
    for (size_t i = 0; i < sample->count; i++) {
        Word word = sample_word(sample, rows[i]);
        count += word.length - (i == 0 ? 0 : common_length(word, sample_word(sample, rows[i - 1])));
    }
    if (count >= NO_INDEX)
        return fail_limit(context, "the sample has too many distinct prefixes: %zu", count);
    tree->items = ALLOCATE(context, count, TreeNode);
    tree->capacity = tree->items ? count : 0;
    return tree->items != NULL;
}

// The words arrive in order, so an arc that exists already is the newest of its state.
static uint32_t follow(PrefixTree *tree, uint32_t state, Symbol symbol) {
    uint32_t newest = tree->items[state].first_arc;
    if (newest != 0 && tree->items[newest].symbol == symbol)
        return newest;
    uint32_t node = (uint32_t)tree->count++;
    tree->items[node] = (TreeNode){.symbol = symbol, .next_arc = newest, .target = node, .red = NO_INDEX};
    tree->items[state].first_arc = node;
    return node;
}

static bool add_row(Context *context, PrefixTree *tree, const Sample *sample, size_t row) {
    Word word = sample_word(sample, row);
    double weight = fmax(number_to_double(sample_weight(sample, row)), DBL_MIN);
    uint32_t node = 0;
    tree->items[node].visits += weight;
    for (size_t i = 0; i < word.length; i++) {
        node = follow(tree, node, word.symbols[i]);
        tree->items[node].uses = tree->items[node].visits += weight;
    }
    int32_t label = sample_is_negative(sample, row) ? -1 : 1;
    if (tree->items[node].label == -label) {
        fail(context, "the word %s is both a positive and a negative example",
             word_brief(sample->alphabet, word).text);
        return hint(context, "no automaton can fit both rows; remove one");
    }
    tree->items[node].label = label;
    tree->items[node].stops += weight;
    return keep_going(context);
}

bool prefix_tree_build(Context *context, PrefixTree *tree, const Sample *sample) {
    SCOPED_MEMORY size_t *rows = ALLOCATE(context, sample->count, size_t);
    if (rows == NULL)
        return false;
    for (size_t row = 0; row < sample->count; row++)
        rows[row] = row;
    qsort_r(rows, sample->count, sizeof *rows, compare_rows, (void *)sample);
    if (!reserve_nodes(context, tree, sample, rows))
        return false;
    tree->items[tree->count++] = (TreeNode){.red = NO_INDEX};
    for (size_t i = 0; i < sample->count; i++)
        if (!add_row(context, tree, sample, rows[i]))
            return false;
    return true;
}
