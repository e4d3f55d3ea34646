// A sample as the sampling and online learners read it: cut into pieces of bounded length, so that one long
// word can be batched and held out like many short ones, and renumbered by the symbols that occur.
#pragma once

#include "runtime/model/sample.h"

enum { MAX_PIECE_LENGTH = 512 };

typedef struct {
    const Symbol *symbols;
    uint32_t length;
    bool opens, closes; // Whether its word starts and ends with it.
    double weight;
} Piece;

typedef struct {
    Piece *items; // First, so that SCOPED_MEMORY frees pieces that are no view.
    size_t count;
    size_t steps;  // The symbols, and one more for each piece: what a pass costs.
    double weight; // Of all pieces together.
    double events; // The symbols and stops, times their weights.
} Pieces;

typedef struct {
    const Names *alphabet; // Borrowed from the sample.
    uint32_t symbol_count;
    Symbol *originals; // For each symbol, its number in the sample's alphabet.
    Symbol *text;
    Pieces distinct; // Each piece once, for passes over everything.
    Pieces copies;   // A heavy piece as several light ones, shuffled, for batches and for sampling.
} Corpus;

// The words are those of training_words(). With `endless`, no piece closes.
bool corpus_make(Context *context, Corpus *corpus, const Sample *words, bool endless, Random *random);

// The same for a part of the words of `whole`, numbered alike. Their weights are taken as they are.
bool corpus_make_part(Context *context, Corpus *part, const Corpus *whole, const Sample *words,
                      Random *random);

// The words with the weights that a corpus gives them, which a prior can read as counts. Weights below 1 are
// raised until the least is 1 or the mean is 1,000; probabilities count as 1,000 words at least; and the sum
// is kept within what floats can resolve.
Sample *words_as_counted(Context *context, const Sample *words);

void corpus_clear(Corpus *corpus);
DEFINE_SCOPED_VALUE(Corpus, corpus_clear)

// A view of `count` pieces.
Pieces pieces_slice(const Pieces *pieces, size_t first, size_t count);

// A view of about `steps` steps, or of all if there are fewer, from a random place.
Pieces pieces_some(const Pieces *pieces, double steps, Random *random);

// The distinct prefixes of the words, of at most `length` symbols, each with `factor` times its total
// weight. The caller releases the items.
bool corpus_prefixes(Context *context, const Corpus *corpus, uint32_t length, double factor,
                     Pieces *prefixes);
