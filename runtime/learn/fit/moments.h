// The part of the Hessian that ties the features of one event together: for two features, the variance of the
// event summed over the contexts where both hold. It is found for a few neighbouring events at a time, one
// in each vector lane, since they share all the walking of the tree.
#pragma once

#include "runtime/learn/fit/loss.h"

typedef struct {
    const Loss *loss;
    const View *view;
    uint32_t first_event;

    Lanes *weights;  // For each context, summed over its subtree.
    Lanes *diagonal; // For each feature.
    Lanes *square;   // For the chosen features; see moments_between().
    size_t size;
} Moments;

// At the point that was last evaluated. It costs the changes of the tree.
bool moments_find_diagonal(Context *context, Moments *moments);

// It costs the changes of the chosen features, times how many of them hold at once.
bool moments_find_square(Context *context, Moments *moments, const uint32_t *features, size_t count);

// For two different positions among the chosen features.
static inline double moments_between(const Moments *moments, size_t a, size_t b, size_t lane) {
    return moments->square[a * moments->size + b][lane] + moments->square[b * moments->size + a][lane];
}

void moments_clear(Moments *moments);
DEFINE_SCOPED_VALUE(Moments, moments_clear)
