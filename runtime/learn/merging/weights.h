// Gives weights to a DFA that was made from a sample, by counting.
//
// Smoothing gives every state every symbol and stopping, and adds no state: an arc that the sample never
// took leads to the state that its symbol most often led to.
#pragma once

#include "runtime/learn/learner.h"
#include "runtime/model/automaton.h"

typedef struct {
    // Adds to each state a number of visits with the sample's overall frequencies. The number is the one
    // that predicts best when each event in turn is left out. The weights are then floats.
    bool is_automatic;
    Number addend; // Otherwise this is added to each count, and exact input gives exact weights. Borrowed.
} MergeSmoothing;

// The DFA must accept every word, and each of its states must be visited. The report gets the outcome and
// `smoothing`.
Machine *weigh_merged(Context *context, const Automaton *dfa, const Sample *words, MergeSmoothing smoothing,
                      const LearningOutcome *outcome);
