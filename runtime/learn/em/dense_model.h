// The parameters of Baum-Welch as matrices, which all threads share.
#pragma once

#include "runtime/infer/row_product.h"
#include "runtime/learn/em/model.h"

// A parameter that is not 0 is at least this, and a forward weight below it is dropped.
#define DENSE_TINY 1e-95

// Every row is padded with zeros to `width`, and every matrix to as many rows.
typedef struct {
    const EmModel *model;
    size_t width;
    size_t matrices;      // One for each symbol or, in an HMM, one.
    size_t emission_rows; // One for each symbol of an HMM, and else none.
    double *forward;
    double *backward; // The transposes.
    double *row_sums; // A row for each matrix.
    double *emissions;
    double *start, *end;
    RowProducts products;
} DenseModel;

// Whether matrices are likely to be faster than arcs.
bool dense_is_better(const EmModel *model);

bool dense_model_make(Context *context, DenseModel *dense, const EmModel *model);
void dense_model_clear(DenseModel *dense);
DEFINE_SCOPED_VALUE(DenseModel, dense_model_clear)

// Where an arc of the moves lies among the matrices.
static inline size_t dense_cell(const DenseModel *dense, Symbol symbol, State source, State target) {
    return (symbol * dense->width + source) * dense->width + target;
}
