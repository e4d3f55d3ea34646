// Sums over all words, by solving the linear system one strongly connected component at a time, so that
// acyclic input costs linear time. Exact on exact input. A sum that diverges is an error.
#pragma once

#include "runtime/base/linear.h"
#include "runtime/model/automaton.h"

// Rounded digits in the rows of a PFA add up over a word. Until they move its mass by this much, it is taken
// at its word.
#define HARMLESS_LEAK 1e-3

// The weight of all words.
bool automaton_mass(Context *context, const Automaton *model, Number *mass);

// For each state, the weight of all ways to finish from it: (1 - ΣM_a)⁻¹·F. It is 0 for a state that lies
// on no accepting path. The array is for numbers_free().
Number *completion_weights(Context *context, const Automaton *model);

// For each state, the weight of all ways to arrive in it: I·(1 - ΣM_a)⁻¹, which in a consistent PFA is the
// expected number of visits. It too is 0 for a state that lies on no accepting path.
Number *arrival_weights(Context *context, const Automaton *model);

// The same as automaton_mass() for any model, with a warning if rounding has given a PFA a mass well above 1.
bool machine_mass(Context *context, const Machine *model, Number *mass);

// The mean length of a word, with the weights taken in proportion to the mass.
bool expected_length(Context *context, const Automaton *model, Number *length);

// For each state that is kept (all, if `keep` is NULL), the expected number of steps to the end, in floats.
// `*longest` is raised to the largest.
Number *expected_steps(Context *context, const Automaton *model, const bool *keep, SeriesOptions options,
                       double *longest);

// The weight of all words of each length from 0 to `longest`.
Number *length_weights(Context *context, const Automaton *model, size_t longest);

// ΣM_a and F among the states that are kept, or among all if `keep` is NULL.
bool automaton_system(Context *context, const Automaton *model, const bool *keep, SparseMatrix *matrix,
                      Number **finals);

// I·vector.
Number weigh_by_starts(const Automaton *model, const Number *vector);
