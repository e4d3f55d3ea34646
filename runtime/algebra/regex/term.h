// Regular expressions on their way out of an automaton. Equal terms have one number, so they share their
// memory and are cheap to compare, and each constructor simplifies what it can see.
#pragma once

#include "runtime/algebra/regex/parse.h"

typedef uint32_t Term;

typedef enum { TERM_EMPTY, TERM_SYMBOL, TERM_SEQUENCE, TERM_CHOICE, TERM_REPEAT } TermKind;

typedef struct {
    uint32_t kind;
    Term left, right;  // A repeat has only `left`, and a symbol has its number there.
    uint32_t min, max; // Of a repeat; the second may be REGEX_UNBOUNDED.
} TermShape;

typedef struct {
    uint64_t size;  // In symbols, with counts written out.
    uint32_t depth; // How many repeats, or choices in sequences, are nested.
    bool matches_empty;
} TermFacts;

// After an error in the context the constructors give EMPTY_TERM, so a caller checks once.
typedef struct {
    Context *context;
    KeyTable shapes;
    VECTOR(TermFacts) facts;
} Terms;

// The empty word, and the term for no word, which only term_choice() and terms_append() take.
#define EMPTY_TERM ((Term)0)
#define NO_TERM NO_INDEX

bool terms_start(Context *context, Terms *terms);
void terms_clear(Terms *terms);

static inline TermShape term_shape(const Terms *terms, Term term) {
    return *(const TermShape *)key_table_key(&terms->shapes, term);
}

Term term_symbol(Terms *terms, Symbol symbol);
Term term_sequence(Terms *terms, Term a, Term b);
Term term_choice(Terms *terms, Term a, Term b);
Term term_star(Terms *terms, Term term);

// Writes the term in the syntax of parse.h. It recurses as deep as the term's `depth`.
bool terms_append(Text *text, const Terms *terms, Term term, const Names *alphabet, bool is_textbook);
