// The expected counts of one word, by vector arithmetic on whole matrices with a scale at each position.
//
// Scaling alone loses a path that falls far behind and wins later. So forward weights that get tiny are
// dropped, backward weights are kept from getting tiny, which makes them upper bounds, and the two together
// bound what was lost. Where that could matter the word is refused, and is for sparse.h.
//
// A long word keeps one forward row for each block of positions, and works the others out again.
#pragma once

#include "runtime/base/vector.h"
#include "runtime/learn/em/model.h"

// A count of less than this times the word's weight may be an effect of those bounds, and should be read as
// 0.
#define DENSE_NOISE 1e-50

// The parameters as matrices, shared by all threads.
typedef struct {
    const EmModel *model;
    size_t states, width, matrices;
    double *forward,
        *backward;     // A matrix for each symbol or, in an HMM, one; the second holds the transposes.
    double *emissions; // [symbol][state]
    double *start, *end;
} DenseModel;

// Whether matrices are likely to be faster than arcs.
bool dense_is_better(const EmModel *model);

bool dense_model_make(Context *context, DenseModel *dense, const EmModel *model);
void dense_model_clear(DenseModel *dense);
DEFINE_SCOPED_VALUE(DenseModel, dense_model_clear)

// Working memory and counts for one thread.
typedef struct {
    const DenseModel *dense;
    size_t block;
    double *forward, *backward; // Rows for one block.
    double *onward;             // In an HMM, the backward rows without their emissions.
    double *scales, *scratch;
    FloatVector checkpoints;
    double *sums; // Laid out as the matrices, then the emissions, the start and the end.
} DensePass;

bool dense_pass_start(Context *context, DensePass *pass, const DenseModel *dense, size_t longest_word);
void dense_pass_clear(DensePass *pass);
DEFINE_SCOPED_VALUE(DensePass, dense_pass_clear)

// Adds `weight` times the word's expected counts to the sums, or adds nothing and gives a `logprob` of NAN.
bool dense_expect(Context *context, DensePass *pass, Word word, double weight, double *logprob);

// Adds the sums to counts that are laid out as the parameters.
void dense_collect(const DensePass *pass, double *counts);
