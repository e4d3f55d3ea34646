// An approximate inverse of the Hessian, for conjugate gradients.
//
// The parameters of one event form a block. Within it, the features with the most curvature get their exact
// Hessian, by Cholesky's method, and the others only its diagonal. Adding a constant to all parameters of a
// feature changes nothing, so that direction is projected out. A small featural class that converges slowly
// gets its whole Hessian instead.
#pragma once

#include "runtime/learn/fit/loss.h"

typedef struct {
    SizeVector parameters;
    double *triangle;
} Block;

// The blocks of neighbouring events, which are worked out together.
typedef struct {
    const View *view;
    uint32_t first_event;
    Block blocks[LANES];
} BlockGroup;

typedef struct {
    const Loss *loss;
    double penalty, damping;
    bool *is_free;            // For each parameter; the others stay 0.
    double *inverse_diagonal; // For each parameter.
    VECTOR(BlockGroup) groups;
    size_t block_size; // The most features in a block.
    bool is_whole;     // The first block has every free parameter, and the others none.
} Preconditioner;

bool preconditioner_create(Context *context, const Loss *loss, Preconditioner *preconditioner);

// If a step took many iterations of conjugate gradients, allows larger blocks from the next update on, as far
// as memory warrants.
void preconditioner_adapt(Preconditioner *preconditioner, size_t iterations);

// For the point that was last evaluated. The damping is added to the diagonal.
bool preconditioner_update(Context *context, Preconditioner *preconditioner, double penalty, double damping);

// The input must sum to 0 over the free parameters of each feature, as a gradient does; so will the output.
bool preconditioner_apply(Context *context, const Preconditioner *preconditioner, const double *input,
                          double *output);
void preconditioner_clear(Preconditioner *preconditioner);
