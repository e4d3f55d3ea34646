// Entropies, and the distances other than l2. This picks the way to each; the ways are in distances/.
//
// A closed form is used where one exists and fits, and a plain sum where one side has few words. Otherwise
// the heavy words are enumerated and the rest sampled. Work is counted in operations, never in seconds, so
// that a seed gives the same answer everywhere.
#pragma once

#include "runtime/measure/distribution.h"

typedef enum {
    MEASURE_CROSS_ENTROPY, // Of a distribution with itself, its entropy.
    MEASURE_KL,
    MEASURE_HELLINGER,
    MEASURE_TRIANGLE,
    MEASURE_L1,
    MEASURE_LP,
    MEASURE_LINF,
} MeasureKind;

typedef struct {
    MeasureKind kind;
    double power; // For MEASURE_LP: finite and above 1.
} Measure;

#define DEFAULT_TOLERANCE 0.005

typedef struct {
    const char *name; // For messages.
    Measure measure;
    // Keeps to the words of this length, unless it is ANY_LENGTH. Cross-entropy and kl then take each side
    // given that length; the others take the weights as they are.
    size_t length;
    double tolerance; // Relative.
    uint64_t seed;
} DistanceOptions;

typedef enum {
    METHOD_CLOSED_FORM,
    METHOD_ENUMERATION, // The bounds are certain.
    METHOD_SAMPLING,    // They hold with probability 99%.
} Method;

// All three are floats.
typedef struct {
    Number value, low, high;
    Method method;
} Estimate;

// Whether the value is within that share of itself from both bounds.
bool estimate_is_within(Estimate estimate, double tolerance);

// Logarithms are natural. An infinite result comes with a warning that names a word. When the work runs out,
// the estimate may be less precise than was asked.
bool measure_distance(Context *context, Distribution a, Distribution b, DistanceOptions options,
                      Estimate *estimate);
