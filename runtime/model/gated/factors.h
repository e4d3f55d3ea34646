// What a gated product sees at one step of a word: the row of each factor, and the features of the state.
//
// Interpolated Kneser-Ney is a co-emission product with a factor for each order k, whose weights are
// P_k(s) / P_(k-1)(s). Scaled to be 1 for the events that the context never saw, these rows are sparse.
// Two more factors are caches, which favour what the word itself has had.
//
// Saved weights have their meaning from these definitions, so they are part of the file format.
#pragma once

#include "runtime/model/gated/gated.h"

// A state holds the first symbols of the word and the latest.
enum { FIRST_SYMBOLS = 2, WINDOW = 62, HISTORY = FIRST_SYMBOLS + WINDOW, CACHE_FACTORS = 2 };

// Working memory, in one block that release() frees.
typedef struct {
    const Gated *model;
    uint32_t event_count; // The symbols, and then stopping.
    Signals signals;
    // The weights of the factors that are not 1. Those of a factor end where the next one's start.
    uint32_t *events;
    float *log_weights;
    uint32_t starts[CACHE_FACTORS + GATED_MAX_ORDER + 1];
    uint32_t factor_count; // The caches, and then the orders whose context has been seen.
    float *scores;         // For each event.
    uint32_t *tallies;     // For each symbol; 0 between steps.
} GatedStep;

GatedStep *gated_step_create(Context *context, const Gated *model);

Network gated_network(GatedShape shape, uint32_t symbol_count);

// The whole number of times that a row of the words is counted.
uint32_t counted_times(const Sample *words, size_t row);

// Counts the events `first` to `end` - 1 of a word, of which the last may be its stop, `times` more often; or
// less often, if that is negative. They start from that state of the trie. Gives the state after them.
State count_events(const Ngram *trie, uint32_t *counts, State state, Word word, ArcRange events,
                   int64_t times);

// The state of the trie after a symbol.
State trie_advance(const Ngram *trie, State state, Symbol symbol);

// Sets the factors and the features. The prefix may lack what lies between its first and its latest symbols.
void read_factors(GatedStep *step, const uint32_t *counts, State state, Word prefix);

// Sets the scores to the weights of the product, which are all above 0, and gives their sum. The outputs of
// the network are the biases and then the gates.
double multiply_factors(GatedStep *step, const float *outputs);

// After that, replaces the outputs by the derivatives of -log P(event).
void differentiate_product(const GatedStep *step, double sum, uint32_t event, float *outputs);
