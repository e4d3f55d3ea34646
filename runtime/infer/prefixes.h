// The prefixes that a search over a model's words has opened, each with its row of the trellis. A row
// holds only the states that are reached, so a compact model is never written out.
#pragma once

#include "runtime/infer/ceilings.h"
#include "runtime/infer/trellis.h"

typedef struct {
    uint32_t parent; // NO_INDEX for the empty prefix.
    Symbol symbol;
    size_t length;
} Prefix;

// The words that go on with one symbol.
typedef struct {
    Symbol symbol;
    Number mass;       // The sum of the next row: in a stochastic model, the probability of that prefix.
    Number ceiling;    // No one of the words weighs more.
    uint32_t shortest; // Any that weighs as much has at least this many symbols after that one.
} Branch;

// Start one as `SCOPED(Prefixes) prefixes = prefixes_of(context, model, exact, length);`.
typedef struct {
    Trellis trellis;          // Its kept rows are those of the opened prefixes.
    size_t length;            // Of the words that count, or ANY_LENGTH.
    const Ceilings *ceilings; // Optional, for an explicit model. Without them a branch's ceiling is its mass.

    VECTOR(Prefix) opened;
    double work; // Counts operations on numbers.

    // What follows the prefix that was opened last: its own weight as a word, and its branches in no order.
    Number weight;
    VECTOR(Branch) branches;

    uint32_t *places; // For each symbol, its place among the branches, or NO_INDEX.
} Prefixes;

Prefixes prefixes_of(Context *context, const Machine *model, bool exact, size_t length);

// Opens the next prefix: the empty one if `parent` is NO_INDEX, else the parent and one more symbol. A symbol
// that the model lacks leads nowhere.
bool prefixes_open(Prefixes *prefixes, uint32_t parent, Symbol symbol);

// NULL if no word goes on with that symbol, which may be one that the model lacks.
const Branch *prefixes_branch(const Prefixes *prefixes, Symbol symbol);

// Replaces the contents of `symbols`.
bool prefixes_spell(const Prefixes *prefixes, uint32_t prefix, IndexVector *symbols);

void prefixes_clear(Prefixes *prefixes);
DEFINE_SCOPED_VALUE(Prefixes, prefixes_clear)
