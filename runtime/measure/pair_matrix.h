// Inner products of two nondeterministic models without their product, whose arcs would number those of one
// times those of the other. The unknown is a matrix X with an entry for each pair of states, and one step
// is X -> Σ_a A_a·X·B_aᵀ. Both models must have the same alphabet.
#pragma once

#include "runtime/model/automaton.h"

// Whether this costs less than the product.
bool pair_matrix_pays(const Automaton *a, const Automaton *b);

// Whether it also can sum over all words, which needs two stochastic models whose weights are doubles.
bool pair_matrix_solves(const Automaton *a, const Automaton *b);

// Solves X = F_A·F_Bᵀ + Σ_a A_a·X·B_aᵀ in floats. If the iteration does not
// settle, `*solved` is false.
bool pair_matrix_inner(Context *context, const Automaton *a, const Automaton *b, Number *inner, bool *solved);

// Makes an exact X, which starts as all zeros, more accurate by about a float's digits, as refine_series()
// does.
bool pair_matrix_refine(Context *context, const Automaton *a, const Automaton *b, Number *matrix,
                        Number *inner);

// Over the words of one length, exact on exact input.
bool pair_matrix_inner_at_length(Context *context, const Automaton *a, const Automaton *b, size_t length,
                                 Number *inner);
