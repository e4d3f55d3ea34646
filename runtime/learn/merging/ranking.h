// Which red states a blue one most resembles. A rare blue state passes any test, so the first red state that
// passes would be an arbitrary choice, and would spoil that state's counts.
//
// The score is the likelihood of the top of the blue tree when it is read from the red state, times the
// red state's share of the visits. Its cost does not depend on the size of the tree.
#pragma once

#include "runtime/learn/merging/red_blue.h"

// An event in the top of the blue tree. It happens in the state that event number `after` leads to.
typedef struct {
    uint32_t after;
    Symbol symbol; // Or END_OF_WORD.
    uint32_t arc;
    uint32_t reached; // From the red state that is being scored, or NO_INDEX.
    double count;
} BlueEvent;

typedef struct {
    const RedBlue *engine;
    double *frequencies; // Of each symbol, and last of stopping, in the whole sample.
    VECTOR(BlueEvent) events;
    FloatVector scores; // One for each red state; -inf once it has been taken.
} Ranking;

// Before any merge.
bool ranking_start(Ranking *ranking, const RedBlue *engine);
void ranking_clear(Ranking *ranking);
DEFINE_SCOPED_VALUE(Ranking, ranking_clear)

bool ranking_score(Ranking *ranking, uint32_t blue);

// The node of the best red state that has not been taken yet, or NO_INDEX.
uint32_t ranking_take(Ranking *ranking);
