// Collects n-grams and makes the model. Those that come shortest first, each after its prefix, go straight
// into the model's own arrays, and each length is sorted once. Any others wait until the end, when a missing
// prefix is added with the probability that backing off gives it.
//
//     SCOPED(NgramBuilder) builder = {.order = 3, .alphabet = alphabet};
//     ... ngram_builder_add(context, &builder, gram, probability, backoff) ...
//     return ngram_finish(context, &builder);
#pragma once

#include "runtime/model/ngram.h"

// Doubles, until a weight comes that is none.
typedef struct {
    FloatVector doubles;
    VECTOR(Number) numbers;
} WeightList;

typedef struct {
    // Set by the caller. The order is 1 to NGRAM_MAX_ORDER, and the alphabet must be whole once the unigrams
    // are.
    uint32_t order;
    const Names *alphabet;

    uint32_t closed; // The n-grams up to this length are laid out as in the model.
    uint32_t firsts[NGRAM_MAX_ORDER + 2];
    IndexVector symbols, rows;
    IndexVector suffixes; // Optional: one for each node, from a caller that knows them.
    IndexVector parents;  // Of the n-grams of the next length.
    bool is_unsorted, has_float;
    WeightList probabilities, backoffs; // A negative probability has not been set.
    // The nodes along the n-gram that was added last, since in a sorted file the next one shares most.
    uint32_t recent[NGRAM_MAX_ORDER];
    KeyTable strays;
    VECTOR(Number) stray_weights; // Two for each.
} NgramBuilder;

// The weights are borrowed. It is an error if the n-gram is there already, is empty or too long, has its
// start or end in the middle, or has a weight that is negative or infinite.
bool ngram_builder_add(Context *context, NgramBuilder *builder, Word gram, Number probability,
                       Number backoff);

// Lays out the n-grams up to that length, which may show that one came twice. The unigrams then include every
// symbol.
bool ngram_builder_close(Context *context, NgramBuilder *builder, uint32_t length);

// For a caller that walks the trie itself: an n-gram of the next length, with no weights yet. If they come in
// the model's order, each is the node `symbols.count - 1` and stays so.
bool ngram_builder_append(Context *context, NgramBuilder *builder, uint32_t parent, Symbol symbol);

// Borrowed.
static inline Number weight_list_get(const WeightList *list, size_t index) {
    return list->numbers.items ? list->numbers.items[index] : number_float(list->doubles.items[index]);
}

// Takes the weight over. The longest n-grams have no back-off weight, and it is dropped.
bool ngram_builder_set(Context *context, NgramBuilder *builder, WeightList *list, uint32_t node,
                       Number weight);

// Uses the builder up; it must still be cleared. The model is exact if every weight is. A symbol that is no
// unigram has the probability 0, and one named <unk> or <UNK> stands in for those that the alphabet lacks.
Ngram *ngram_finish(Context *context, NgramBuilder *builder);

void ngram_builder_clear(NgramBuilder *builder);
DEFINE_SCOPED_VALUE(NgramBuilder, ngram_builder_clear)
