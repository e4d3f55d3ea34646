// The factors of a class over an alphabet.
#pragma once

#include "runtime/base/arena.h"
#include "runtime/learn/classes/class.h"
#include "runtime/learn/classes/factor.h"

// The most factors in a class.
enum { MAX_FACTORS = 100000 };

typedef struct {
    Names *alphabet;
    Sample *words; // Distinct, and numbered by the alphabet. NULL where there is no sample.
    VECTOR(View *) views;
    VECTOR(Factor) factors;
    double min_steps;  // That the factors take over the sample, which is known before they are traced.
    Names *found_tier; // Of a tsl(k) that was given none.
    Arena arena;
} Structure;

// A piecewise factor whose string never occurs in the sample tells nothing that a shorter one does not. It
// changes only a penalised fit or a product of frequencies, and otherwise need not be built.
typedef enum { ALL_FACTORS, OCCURRING_FACTORS } FactorChoice;

// The factors, each traced over the positive rows of the sample. The alphabet is that of the class's
// feature table, or else the sample's together with those of its DFAs.
bool structure_trace(Context *context, const ModelClass *model_class, const Sample *sample,
                     FactorChoice choice, Structure *structure);

// The factors with only their start states.
bool structure_declare(Context *context, const ModelClass *model_class, const Names *alphabet,
                       Structure *structure);

void structure_clear(Structure *structure);
DEFINE_SCOPED_VALUE(Structure, structure_clear)
