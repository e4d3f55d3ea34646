// Certain bounds on a measure, from the heavy words of both sides.
//
// It opens prefixes best first. An opened prefix adds its own term. The words below one that is not opened
// yet add at most what they would if the sides shared none of them, and, since the terms are convex, at least
// what they would as one word. For lp and linf the upper bound comes from the ceilings of the states. For a
// logarithmic measure it comes from the expected length of the words and the smallest weight of the second
// model, so both must be explicit.
#pragma once

#include "runtime/base/heap.h"
#include "runtime/infer/prefixes.h"
#include "runtime/measure/distances/side.h"

// The words that go on from an opened prefix with a symbol of the comparison's alphabet.
typedef struct {
    uint32_t prefix;
    Symbol symbol;
    Number low;
    Number gap; // Up to the upper bound, or if there is none the weight of the words.
} Subtree;

typedef struct {
    Comparison *comparison;
    Prefixes prefixes[2];
    Ceilings ceilings[2];
    VECTOR(Subtree) subtrees;
    Heap open;          // The subtrees that are not settled.
    IndexVector opened; // For each prefix but the empty one, the subtree that it was.
    Number settled;     // What all other words add up to.
    Number heaviest;    // The largest weight or ceiling met, to which rounding errors are proportional.
    bool sides_differ;  // By more than rounding, on some prefix.

    // Only for a logarithmic measure.
    double mean_length;    // Of the first side's words, or 0 if that is not known.
    double lifetime;       // The most steps that it expects to take from any state.
    double step_surprisal; // The most that one weight of the second side adds to -log Q, or infinity.
} Enumeration;

// The enumeration must stay where it is afterwards.
bool enumeration_start(Context *context, Enumeration *enumeration, Comparison *comparison);

// Goes on until the bounds are within the tolerance, or that much work has been done in all.
bool enumeration_run(Context *context, Enumeration *enumeration, double tolerance, double work);

// Bounds on the total, before any root is taken.
Estimate enumeration_totals(const Enumeration *enumeration);

// From totals to the distance, with room for rounding.
Estimate enumeration_finish(const Enumeration *enumeration, Estimate totals);

void enumeration_clear(Enumeration *enumeration);
DEFINE_SCOPED_VALUE(Enumeration, enumeration_clear)
