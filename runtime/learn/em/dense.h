// The expected counts of one word, by vector arithmetic on whole matrices with a scale at each position.
//
// Scaling alone loses a path that falls far behind and wins later. So forward weights that get tiny are
// dropped, backward weights are kept from getting tiny, which makes them upper bounds, and the two together
// bound what was lost. Where that could matter the word is refused, and is for sparse.h.
//
// A long word keeps one forward row for each block of positions, and works the others out again.
#pragma once

#include "runtime/base/vector.h"
#include "runtime/learn/em/dense_model.h"

// A count of less than this times the word's weight may be an effect of those bounds, and should be read as
// 0.
#define DENSE_NOISE 1e-50

// Working memory and counts for one thread.
typedef struct {
    const DenseModel *dense;
    size_t block; // The positions that have room here.
    // The first rows wait to be counted. Those of several words go together, a matrix at a time.
    size_t waiting;
    double *forward, *backward;
    double *onward; // In an HMM, the backward rows without their emissions.
    double *scales, *scratch;
    uint32_t *matrix_of, *next_rows; // For each waiting row, its matrix and the next row with the same.
    uint32_t *first_rows;            // For each matrix; NO_INDEX between counts.
    FloatVector checkpoints;
    double *sums; // Laid out as the matrices, then the emissions, the start and the end.
} DensePass;

// `symbols` is the length of all the words that it will get.
bool dense_pass_start(Context *context, DensePass *pass, const DenseModel *dense, size_t symbols);
void dense_pass_clear(DensePass *pass);
DEFINE_SCOPED_VALUE(DensePass, dense_pass_clear)

// Adds `weight` times the word's expected counts to the sums, or adds nothing and gives a `logprob` of NAN.
bool dense_expect(Context *context, DensePass *pass, Word word, double weight, double *logprob);

// Adds the sums to counts that are laid out as the parameters.
void dense_collect(DensePass *pass, double *counts);
