// The expected counts of one word, by the dense kernel and a backward pass over the rows that it keeps.
//
// Backward weights are kept from getting tiny, which makes them upper bounds, and so they bound what the
// forward pass dropped. Where that could matter the word is refused, and is for sparse.h.
//
// A long word keeps one forward row for each block of positions, and works the others out again.
#pragma once

#include "runtime/infer/dense.h"
#include "runtime/learn/em/model.h"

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
    double *onward;                  // In an HMM, the backward rows without their emissions.
    double *later;                   // The backward row that the pass has come to.
    double *endings;                 // The posteriors at the word's end.
    double *scales;                  // Of the forward rows of the block.
    double *sums;                    // Laid out as the dense model, and times DENSE_UNIT.
    uint32_t *matrix_of, *next_rows; // For each waiting row, its matrix and the next row with the same.
    uint32_t *first_rows;            // For each matrix; NO_INDEX between counts.
    FloatVector checkpoints;
} DensePass;

// Whether matrices are likely to be faster than arcs.
bool dense_counting_pays(const EmModel *model);

// The model needs its transposes. `symbols` is the length of all the words that the pass will get.
bool dense_pass_start(Context *context, DensePass *pass, const DenseModel *dense, size_t symbols);
void dense_pass_clear(DensePass *pass);
DEFINE_SCOPED_VALUE(DensePass, dense_pass_clear)

// Adds `weight` times the word's expected counts to the sums, or adds nothing and gives a `logprob` of NAN.
// In an HMM the word must not be empty.
bool dense_expect(Context *context, DensePass *pass, Word word, double weight, double *logprob);

// Adds the sums to counts that are laid out as the parameters.
void dense_collect(DensePass *pass, const EmModel *model, double *counts);
