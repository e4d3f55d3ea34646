// The statistical tests that tell whether a blue state may merge with a red one.
#pragma once

#include "runtime/learn/merging/red_blue.h"

// Where a suffix leads from the two states, and its probability from each.
typedef struct {
    NodePair pair;
    double from_red, from_blue;
} SuffixPair;

// Each test is asked about one blue state after another, and may leave the automaton only as it found it.
typedef struct {
    RedBlue *engine;
    double alpha, mu;
    // ALERGIA tests a descendant at alpha times its share of the blue state's words. Otherwise a large tree
    // is so many tests that one fails by chance.
    bool shares_alpha;
    // For the tests' own use.
    VECTOR(SuffixPair) suffixes;
    uint32_t measured_blue;
    size_t blue_size;
} Tester;

void tester_clear(Tester *tester);
DEFINE_SCOPED_VALUE(Tester, tester_clear)

typedef bool (*MergeTest)(Tester *tester, NodePair pair, bool *passed);

// Carrasco and Oncina (1994): in the two states, and in each pair of their descendants, no event's
// frequencies differ by more than Hoeffding's bound at the level alpha.
bool alergia_test(Tester *tester, NodePair pair, bool *passed);

// Thollard, Dupont and de la Higuera (2000): the merge raises the divergence from the sample by less than
// alpha for each state that it removes.
bool mdi_test(Tester *tester, NodePair pair, bool *passed);

// After Clark and Thollard (2004): no suffix, whole or begun, has probabilities from the two states that
// differ by more than both mu / 2 and what sampling explains with the confidence 1 - alpha.
bool clark_thollard_test(Tester *tester, NodePair pair, bool *passed);
