// Which classes of the subregular hierarchy a language is in. Each is decided on the minimal DFA: from its
// graph or that of its pairs of states where that suffices, and else from its syntactic monoid.
#pragma once

#include "runtime/measure/subregular/monoid.h"

typedef enum {
    CLASS_SL,
    CLASS_SP,
    CLASS_TSL,
    CLASS_LT,
    CLASS_LTT,
    CLASS_PT,
    CLASS_STAR_FREE,
    CLASS_COUNT
} LanguageClass;

// The names of the words that a pattern is made of.
#define PATTERN_PARTS "uvefxyz"
typedef enum { PART_U, PART_V, PART_E, PART_F, PART_X, PART_Y, PART_Z, PART_COUNT } PatternPart;

// One that is all zeros is a yes. A no has two patterns, such as "u(e)x" and "v(e)", in which a bracket is
// repeated n times. For infinitely many n they spell prefixes that the language tells apart and that no
// member of the class could. In sp, some ending puts the first in the language and not the second.
typedef struct {
    const char *patterns[2];
    Witness parts[PART_COUNT]; // In letters of the action.
    uint32_t k;                // The least, in a yes for sl or tsl.
} Verdict;

typedef struct {
    Verdict of[CLASS_COUNT];
} Verdicts;

bool classify(Context *context, const StateAction *action, Verdicts *verdicts);
void verdicts_clear(Verdicts *verdicts);
DEFINE_SCOPED_VALUE(Verdicts, verdicts_clear)

// For the folder's own files. The monoid is whole and aperiodic.
bool test_thresholds(Context *context, const Monoid *monoid, Verdict *verdict);
