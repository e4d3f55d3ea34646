// The words of a breadth-first search, as a tree: each is an earlier one and one more symbol.
#pragma once

#include "runtime/model/word.h"

typedef struct {
    uint32_t parent; // NO_INDEX for the empty word.
    Symbol symbol;
} TrailStep;

#define EMPTY_TRAIL ((TrailStep){NO_INDEX, 0})

typedef VECTOR(TrailStep) Trail;

// The word that a search was after, if there is one. One that is all zeros has none.
typedef struct {
    IndexVector symbols;
    bool found;
} Witness;

// Makes the witness the word that ends with that step, which need not be on the trail itself.
bool witness_spell(Context *context, Witness *witness, const Trail *trail, TrailStep last);

static inline Word witness_word(const Witness *witness) {
    return (Word){witness->symbols.items, witness->symbols.count};
}

void witness_clear(Witness *witness);
DEFINE_SCOPED_VALUE(Witness, witness_clear)

// In the order of the symbols' numbers, as in a dictionary. Negative, zero or positive.
int compare_words(Word a, Word b);

// The shorter first, and then as above.
static inline int compare_shortlex(Word a, Word b) {
    return a.length != b.length ? COMPARE(a.length, b.length) : compare_words(a, b);
}
