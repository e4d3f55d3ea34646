// A back-off n-gram model. The probability of s after h is that of the n-gram hs if the model has it, and
// otherwise the back-off weight of h times the probability of s after h without its first symbol.
//
// The n-grams are the nodes of a trie, and a state is the longest suffix of what was read that can affect
// what follows. So a step costs at most one binary search for each order, whatever the size of the alphabet.
// In floats a node takes 16 bytes, and 12 more unless it has the full length. Make one with ngram_builder.h.
#pragma once

#include "runtime/model/automaton.h"

// What stands before a word. It may only be first in an n-gram, as END_OF_WORD may only be last.
#define START_OF_WORD (UINT32_MAX - 3)

enum { NGRAM_ROOT = 0, NGRAM_MAX_ORDER = 100 };

typedef struct {
    Machine machine;
    uint32_t order;
    // Node 0 is the empty n-gram. The others follow by length, and then in the order of their symbols.
    // Every symbol of the alphabet is a unigram, and after them so are START_OF_WORD and END_OF_WORD.
    uint32_t node_count;
    uint32_t context_count; // The nodes that are shorter than the order. Only they have a row and a back-off
                            // weight.
    Symbol *symbols;        // The last of each n-gram.
    uint32_t *rows;         // The children of p are the nodes rows[p] to rows[p + 1] - 1.
    uint32_t *suffixes;     // The longest proper suffix that is a node.
    Weights probabilities, backoffs;
} Ngram;

extern const MachineOperations ngram_operations;

// NULL if the machine has another form.
static inline const Ngram *as_ngram(const Machine *machine) {
    return machine_form(machine) == FORM_NGRAM ? (const Ngram *)machine : NULL;
}

static inline void ngram_release(Ngram *ngram) {
    machine_release(AS_MACHINE(ngram));
}

DEFINE_SCOPED(Ngram, ngram_release)

// These two lend their result: the probability of the last symbol after the others, and the back-off weight.
static inline Number ngram_probability(const Ngram *ngram, uint32_t node) {
    return weights_get(&ngram->probabilities, node);
}

static inline Number ngram_backoff(const Ngram *ngram, uint32_t node) {
    return node < ngram->context_count ? weights_get(&ngram->backoffs, node)
                                       : number_whole(1, ngram->machine.is_exact);
}

static inline ArcRange ngram_children(const Ngram *ngram, uint32_t node) {
    return node < ngram->context_count ? (ArcRange){ngram->rows[node], ngram->rows[node + 1]}
                                       : (ArcRange){ngram->node_count, ngram->node_count};
}

// Whether what follows the n-gram differs from what follows its suffix.
static inline bool ngram_is_state(const Ngram *ngram, uint32_t node) {
    return node < ngram->context_count &&
           (ngram->rows[node] < ngram->rows[node + 1] || !number_is_one(ngram_backoff(ngram, node)));
}

// The state once the n-gram has been read.
static inline State ngram_target(const Ngram *ngram, uint32_t node) {
    while (!ngram_is_state(ngram, node))
        node = ngram->suffixes[node];
    return node;
}

// The symbols of the alphabet, the start and the end, as 0, 1, ...
static inline uint32_t ngram_rank(Symbol symbol, uint32_t symbol_count) {
    return symbol < symbol_count ? symbol : symbol_count + (symbol == END_OF_WORD);
}

// The symbols of a node, written into a buffer of NGRAM_MAX_ORDER.
Word ngram_spell(const Ngram *ngram, uint32_t node, Symbol *buffer);

// As symbol_name(), but the start is "<s>" and the end "</s>".
const char *ngram_symbol_name(const Names *alphabet, Symbol symbol);

// The node with one more symbol, or NO_INDEX.
uint32_t ngram_child(const Ngram *ngram, uint32_t node, Symbol symbol);

// The probability of a symbol of the alphabet, or of END_OF_WORD, after the node; `*used` is the n-gram that
// backing off arrived at. With `exact` false it is a float.
Number ngram_conditional(const Ngram *ngram, uint32_t node, Symbol symbol, bool exact, uint32_t *used);

// What the suffix of a context gives the last symbol of one of the context's children.
double ngram_backed_off(const Ngram *ngram, uint32_t node, uint32_t child);

static inline State ngram_start(const Ngram *ngram) {
    return ngram_target(ngram, ngram_child(ngram, NGRAM_ROOT, START_OF_WORD));
}

// Whether the probabilities of what comes next miss 1 by no more than rounding in a file can explain, in
// linear time. Whoever steps through a compact model relies on that, and only an n-gram model can fail it.
bool has_sound_rows(Context *context, const Machine *model, bool *is_sound);

// Warns of the first row that is not sound.
bool ngram_warn_unless_normalized(Context *context, const Ngram *ngram);

// False, with the error set, if the expansion would have far more arcs than the limit allows states. A state
// that backs off has an arc for every symbol. Linear time.
bool ngram_check_expansion(Context *context, const Ngram *ngram);
