// Collects n-grams in any order and makes the model, in linear time. An n-gram may come without its prefix
// or its suffix: a missing prefix is added with the probability that backing off gives it.
//
//     SCOPED(NgramBuilder) builder = {.order = 3};
//     ... ngram_builder_add(context, &builder, gram, probability, backoff) ...
//     return ngram_finish(context, &builder, alphabet);
#pragma once

#include "runtime/model/ngram.h"

typedef struct {
    uint32_t parent;
    Symbol symbol;
} NgramLink;

typedef struct {
    uint32_t order; // Set by the caller: 1 to NGRAM_MAX_ORDER. Longer contexts have no back-off weight.

    KeyTable links; // Key i is the NgramLink of node i + 1.
    // An item a node. A negative probability marks one that has not been set.
    VECTOR(Number) probabilities, backoffs;
    // The nodes along the n-gram that was added last, since in a sorted file the next one shares most.
    uint32_t recent[NGRAM_MAX_ORDER];
} NgramBuilder;

// The weights are borrowed. It is an error if the n-gram is there already, is empty or too long, has its
// start or end in the middle, or has a weight that is negative or infinite.
bool ngram_builder_add(Context *context, NgramBuilder *builder, Word gram, Number probability,
                       Number backoff);

// For a caller that walks the trie itself, and keeps those rules: the node after `parent`, which may be
// NGRAM_ROOT. New nodes are numbered 1, 2, ... NO_INDEX after an error.
uint32_t ngram_builder_node(Context *context, NgramBuilder *builder, uint32_t parent, Symbol symbol);

// The same, but NO_INDEX if the node is not there.
static inline uint32_t ngram_builder_find(const NgramBuilder *builder, uint32_t parent, Symbol symbol) {
    uint32_t key = key_table_find(&builder->links, &(NgramLink){parent, symbol}, sizeof(NgramLink));
    return key == NO_INDEX ? NO_INDEX : key + 1;
}

static inline NgramLink ngram_builder_link(const NgramBuilder *builder, uint32_t node) {
    return ((const NgramLink *)builder->links.bytes.items)[node - 1];
}

// Takes both weights over.
static inline void ngram_builder_set(NgramBuilder *builder, uint32_t node, Number probability,
                                     Number backoff) {
    number_replace(&builder->probabilities.items[node], probability);
    number_replace(&builder->backoffs.items[node], backoff);
}

// Uses the builder up; it must still be cleared. The model is exact if every weight is. A symbol that is no
// unigram has the probability 0, and one named <unk> or <UNK> stands in for those that the alphabet lacks.
Ngram *ngram_finish(Context *context, NgramBuilder *builder, const Names *alphabet);

void ngram_builder_clear(NgramBuilder *builder);
DEFINE_SCOPED_VALUE(NgramBuilder, ngram_builder_clear)
