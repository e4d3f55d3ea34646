// The dense kernel: the forward algorithm in doubles, as rows times full matrices, for a model with arcs
// between many of its states. Scoring and Baum-Welch share it.
//
// A row is kept near DENSE_UNIT by powers of two. That alone loses a path that falls far behind and wins
// later, so there is one rule for underflow. An entry below DENSE_TINY is dropped. What that costs the word
// is at most DENSE_TINY times the entry's backward weight, and a caller that cannot show this to be
// negligible gives the word up to trellis.h, which loses nothing. Scoring bounds the backward weights of a
// stochastic model by 1, and Baum-Welch works them out.
#pragma once

#include "runtime/base/simd/products.h"
#include "runtime/infer/lattice.h"
#include "runtime/model/sample.h"

// Rows lie high in the range of a double, so that an entry is dropped only when it is 2^-800 of its row, and
// until then its products are not subnormal, which would be slow.
#define DENSE_UNIT 0x1p600
#define DENSE_TINY 0x1p-400

enum { MAX_DENSE_ENTRIES = 1 << 25 }; // 256 MB.

// Every row is padded with zeros to `width`, and every matrix to as many rows.
typedef struct {
    const Lattice *lattice;
    const MatrixProducts *products;
    size_t width;
    size_t matrix_count; // One for each symbol or, in an HMM, one.
    size_t size;         // Of the block that starts with `matrices`, and holds the next four too.
    double *matrices;
    double *emissions; // Only in an HMM: a row for each symbol.
    double *starts;    // Times DENSE_UNIT.
    double *finals;
    double *floors;     // DENSE_TINY for each state.
    double *transposes; // Of the matrices, if they were asked for.
} DenseModel;

// The lattice must fit doubles, and outlive the model.
bool dense_model_build(Context *context, const Lattice *lattice, bool with_transposes, DenseModel *dense);
void dense_model_clear(DenseModel *dense);
DEFINE_SCOPED_VALUE(DenseModel, dense_model_clear)

// Where an arc lies among the matrices.
static inline size_t dense_cell(const DenseModel *dense, Symbol symbol, State source, State target) {
    return (symbol * dense->width + source) * dense->width + target;
}

typedef struct {
    const Symbol *symbols; // Those still to be read.
    int64_t exponent;      // The forward weights are the row times 2^exponent, over DENSE_UNIT.
    LaneFlags dropped;     // Some entry was. That includes a 0, which may have underflowed.
} DenseWord;

// Words that advance side by side.
typedef struct {
    DenseWord words[ROW_BATCH];
    size_t count;
    double *rows, *spare_rows; // One for each word.
    // Optional, for one word, whose rows are then kept: each is written after the one before it, and this
    // gets what it was multiplied by.
    double *scales;
} DenseBatch;

// In an HMM a step multiplies the row by the emissions, in place, and then moves. It gives up on Ctrl-C or a
// timeout.
void dense_advance(const DenseModel *dense, DenseBatch *batch, size_t steps);

// Whether building the matrices pays for scoring that many symbols.
bool dense_scoring_pays(const Lattice *lattice, size_t symbols_to_score);

// The weight of each prefix but the empty one, and last of the word, in a model that surely stops or never
// does. False if it gives the word up. `rows` has room for two.
bool dense_prefix_weights(const DenseModel *dense, Word word, double *rows, Number *weights);

// Sets the weights of the rows from `first` to before `end` to floats, but for those that it gives up.
bool dense_weights(Context *context, const DenseModel *dense, const Sample *sample, size_t first, size_t end,
                   Number *weights);
