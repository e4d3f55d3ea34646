// Writes the factors of a structure out as automata, with weights that a learner chooses.
#pragma once

#include "runtime/learn/classes/structure.h"

// The events that can come next in a state, with weights that need not sum to 1.
typedef struct {
    IndexVector events;
    VECTOR(Number) weights;
} Row;

// The weight is borrowed, and 0 adds nothing.
bool row_add(Context *context, Row *row, uint32_t event, Number weight);

// Every event that the factor allows in the state, each with a weight of 1.
bool row_add_uniform(Context *context, Row *row, const Factor *factor, State state);

// Fills the empty row of a state that the sample visited. It may be called from several threads.
typedef bool (*RowFiller)(Context *context, const Factor *factor, State state, Row *row, const void *data);

// One automaton for one factor, and else their product. It has the states that the rows lead to, each row
// divided by its sum, and a state that the sample never visited is uniform.
Machine *structure_machine(Context *context, Structure *structure, WeightKind weights, RowFiller fill,
                           const void *data);

// False, with the error set, if that would be too large with weight on every event of the traced factors.
bool structure_check_smoothed_size(Context *context, Structure *structure);

// The whole DFA, or product of DFAs, of a class without features.
Machine *class_acceptor(Context *context, const ModelClass *model_class, const Names *alphabet);
