// Tells an observer about state merging. Each does nothing, and is true, if there is none.
#pragma once

#include "runtime/learn/merging/red_blue.h"

bool announce_candidate(const RedBlue *engine, uint32_t blue);

// `decisive` is the pair that failed ALERGIA's test, or `tested` itself if all passed.
bool announce_test(const RedBlue *engine, NodePair tested, NodePair decisive, double bound, bool passed);

// The red state that a blue one is about to merge with, or NO_INDEX if it is about to become one.
bool announce_decision(const RedBlue *engine, uint32_t kept);
