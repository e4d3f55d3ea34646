// The sum over words of (P - Q)^p for an even p, in closed form.
//
// The p-th power of a weighted automaton is the intersection of p copies. Their order does not matter, so a
// state here is a multiset of p states of P - Q: a monomial. Its row for a symbol is the product of its
// members' rows, as polynomials, and the start is the p-th power of the starts, which brings the binomial
// coefficients. Two DPFAs need p + 1 copies of their reachable pairs at most.
//
// The parts of the sum cancel when P is near Q. It is then solved again with exact residuals, each round
// adding a float's digits, until 10 digits of the result stand.
#pragma once

#include "runtime/measure/distances/side.h"

// `*done` stays false if p is not even, or the power would be too large.
bool sum_even_power(Context *context, const Comparison *comparison, Number *total, bool *done);
