#include "runtime/learn/merging/prefix_tree.h"

#include "runtime/algebra/trail.h"
#include "runtime/base/sort.h"

// Descending, since each new arc goes to the front of its state's list.
static int compare_rows(const void *first, const void *second, void *sample) {
    return compare_words(sample_word(sample, *(const uint32_t *)second),
                         sample_word(sample, *(const uint32_t *)first));
}

// Makes room for just the nodes that the rows, in this order, will need.
static bool reserve_nodes(Context *context, PrefixTree *tree, const Sample *sample, const uint32_t *rows) {
    size_t count = 1;
    Word last = {0};
    for (size_t i = 0; i < sample->count; i++) {
        Word word = sample_word(sample, rows[i]);
        size_t common = 0;
        while (common < word.length && common < last.length && word.symbols[common] == last.symbols[common])
            common++;
        count += word.length - common;
        last = word;
    }
    if (count >= NO_INDEX)
        return fail_limit(context, "the sample has too many distinct prefixes: %zu", count);
    return vector_reserve(context, tree, count);
}

static bool add_row(Context *context, PrefixTree *tree, const Sample *sample, size_t row) {
    Word word = sample_word(sample, row);
    double weight = fmax(number_to_double(sample_weight(sample, row)), DBL_MIN);
    uint32_t node = 0;
    tree->items[node].visits += weight;
    for (size_t i = 0; i < word.length; i++) {
        // The words arrive in order, so an arc that exists already is the newest of its state.
        uint32_t arc = tree->items[node].first_arc;
        if (arc == 0 || tree->items[arc].symbol != word.symbols[i]) {
            tree->items[tree->count] =
                (TreeNode){word.symbols[i], arc, (uint32_t)tree->count, .red = NO_INDEX};
            arc = tree->items[node].first_arc = (uint32_t)tree->count++;
        }
        node = arc;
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
    SCOPED_MEMORY uint32_t *rows = sorted_indices(context, sample->count, compare_rows, sample);
    if (rows == NULL || !reserve_nodes(context, tree, sample, rows))
        return false;
    tree->items[tree->count++] = (TreeNode){.red = NO_INDEX};
    for (size_t i = 0; i < sample->count; i++)
        if (!add_row(context, tree, sample, rows[i]))
            return false;
    return true;
}
