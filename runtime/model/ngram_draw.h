// Draws what comes next in an n-gram model, in time logarithmic in its alphabet. It gives the event that
// summing the whole row in order would, by a binary search on cumulative probabilities that back off as the
// model does.
#pragma once

#include "runtime/model/ngram.h"

// For each context that has been met, what its own n-grams add to its suffix's row, summed in order. One that
// is all zeros has met none.
typedef struct {
    KeyTable contexts;
    SizeVector starts;
    FloatVector sums;
} NgramSums;

// `uniform` is in [0, 1). The event is NO_INDEX where rounding leaves it in doubt.
bool ngram_draw(Context *context, const Ngram *ngram, NgramSums *sums, State state, double uniform,
                Symbol *event);

void ngram_sums_clear(NgramSums *sums);
