// The part of the Hessian that ties the traits of one event together: for two traits, the variance of the
// event summed over the situations where both hold. It is found for a few neighbouring events at a time, one
// in each vector lane, since they share all the walking of the tree.
#pragma once

#include "runtime/learn/fit/loss.h"

typedef struct {
    const Loss *loss;
    const View *view;
    uint32_t first_event;

    Lanes *weights;  // For each situation, summed over its subtree.
    Lanes *diagonal; // For each trait.
    Lanes *square;   // For the chosen traits; see moments_between().
    size_t size;
} Moments;

// At the point that was last evaluated. It costs the changes of the tree.
bool moments_find_diagonal(Context *context, Moments *moments);

// It costs the changes of the chosen traits, times how many of them hold at once.
bool moments_find_square(Context *context, Moments *moments, const uint32_t *traits, size_t count);

// For two different positions among the chosen traits.
static inline double moments_between(const Moments *moments, size_t a, size_t b, size_t lane) {
    return moments->square[a * moments->size + b][lane] + moments->square[b * moments->size + a][lane];
}

void moments_clear(Moments *moments);
DEFINE_SCOPED_VALUE(Moments, moments_clear)
