// The strings that index the rows or the columns of a Hankel matrix: the most frequent ones that stand just
// before a position of the sample, or just after it. The boundary of a word counts as a symbol.
#pragma once

#include "runtime/model/sample.h"

// The words end to end, with a boundary before and after each. Position p, from 1 to `count` - 1, is the gap
// before symbols[p].
typedef struct {
    Symbol boundary; // The size of the alphabet.
    uint32_t count;
    Symbol *symbols;
    uint32_t *rows;  // The word that each position is in.
    double *weights; // For each word, as a share of the total.
    double total_weight;
} JoinedWords;

bool joined_words_create(Context *context, JoinedWords *joined, const Sample *words);
void joined_words_clear(JoinedWords *joined);
DEFINE_SCOPED_VALUE(JoinedWords, joined_words_clear)

static inline double position_weight(const JoinedWords *joined, uint32_t position) {
    return joined->weights[joined->rows[position]];
}

// The strings form a tree, in which each is one symbol longer than its parent and comes after it. String 0
// is empty. So those that fit a position are the longest that does, and its ancestors.
typedef struct {
    uint32_t size;
    uint32_t *parents;
    double *frequencies; // How often each occurs in a word, on average.
    uint32_t *longest;   // For each position.
} HankelBasis;

typedef enum { LOOK_BACK, LOOK_AHEAD } Direction;

// At most `size` strings. The time is the sum of their occurrences.
bool hankel_basis_create(Context *context, HankelBasis *basis, const JoinedWords *joined, Direction direction,
                         uint32_t size);
void hankel_basis_clear(HankelBasis *basis);
DEFINE_SCOPED_VALUE(HankelBasis, hankel_basis_clear)
