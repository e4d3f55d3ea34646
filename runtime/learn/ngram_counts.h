// Counts a sample's n-grams, a length at a time and with no hashing. The positions are sorted once by their
// symbols; a counting sort by the n-gram that ends just before each then puts the longer n-grams in the
// model's own order.
#pragma once

#include "runtime/model/ngram_builder.h"
#include "runtime/model/sample.h"

typedef struct {
    NgramBuilder
        builder; // The caller sets its order and alphabet. It gets every node and suffix, and no weight.
    bool exact;
    VECTOR(Number) of_node;
    ArcRange
        initial[NGRAM_MAX_ORDER + 1]; // For each length, the nodes that begin with the start of the word.
} NgramCounts;

bool count_ngrams(Context *context, const Sample *words, NgramCounts *counts);
void ngram_counts_clear(NgramCounts *counts);
DEFINE_SCOPED_VALUE(NgramCounts, ngram_counts_clear)

// Whether the n-gram is all that the model sees where it occurs.
static inline bool is_longest(const NgramCounts *counts, uint32_t length, uint32_t node) {
    return length == counts->builder.order ||
           (node >= counts->initial[length].begin && node < counts->initial[length].end);
}
