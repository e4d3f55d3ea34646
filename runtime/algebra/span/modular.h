// The span of an exact model's forward vectors modulo a prime, where numbers cannot grow. Words are tried
// shortest first, and only those with a new direction are extended (Schützenberger 1961, Tzeng 1992). Rows
// are sparse; at worst it takes symbols · states³ steps.
#pragma once

#include "runtime/algebra/subsets.h"
#include "runtime/algebra/trail.h"

// A row's entries ascend by column, and the first is 1.
typedef struct {
    size_t begin, end;
} RowExtent;

// Start one as all zeros.
typedef struct {
    uint64_t prime;
    VECTOR(RowExtent) rows;
    IndexVector columns;
    VECTOR(uint64_t) values;
    uint32_t *row_of; // For each column, the row that begins there, or NO_INDEX.

    const Automaton *model;
    uint64_t *arc_weights, *start_weights, *final_weights;
    Trail trail; // The word of each row.
    Subsets subsets;
    __uint128_t *sums;                  // The vector at hand, not yet taken modulo the prime.
    uint64_t *used;                     // A bit for each of its columns that may not be 0,
    uint32_t lowest_used, highest_used; // and bounds on those.
} ModularSpan;

// Works modulo the first prime after `previous_prime`, or 0, that divides no denominator. Given a witness, it
// stops at the first word whose weight is not 0 modulo that prime, and so certainly not 0.
bool modular_span_find(Context *context, ModularSpan *span, const Automaton *model, uint64_t previous_prime,
                       Witness *witness);

// Clears each row's entries in the columns where other rows begin.
bool modular_span_reduce(Context *context, ModularSpan *span);

void modular_span_clear(ModularSpan *span);
DEFINE_SCOPED_VALUE(ModularSpan, modular_span_clear)
