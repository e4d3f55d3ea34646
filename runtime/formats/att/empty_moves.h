// Sums the weighted empty moves out of an automaton that is still in its builder.
//
// With E the matrix of the empty moves, each M_a becomes (1 - E)⁻¹·M_a and F becomes (1 - E)⁻¹·F. That is
// sparse Gaussian elimination in depth-first postorder, so moves that form no cycle cost only the arcs that
// they copy. A cycle whose sum diverges is an error.
#pragma once

#include "runtime/model/builder.h"

// The builder has float weights, and its arcs for `empty` are the empty moves. None is left afterwards.
bool sum_out_empty_moves(Context *context, Builder *builder, Symbol empty);
