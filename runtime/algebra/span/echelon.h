// A basis of the space that the forward vectors I·M_w of a model span, and the model seen in that basis.
#pragma once

#include "runtime/model/automaton.h"

// Sparse rows in reduced echelon form. Row i has the entries starts[i] to starts[i + 1] - 1. The first is its
// pivot, a 1 in a column where every other row has 0. One that is all zeros is empty.
typedef struct {
    SizeVector starts;
    IndexVector columns;
    Number *values;
} Echelon;

static inline uint32_t echelon_rank(const Echelon *basis) {
    return basis->starts.count > 0 ? (uint32_t)basis->starts.count - 1 : 0;
}

// False, with the error set, if a basis that is being built for `width` states is too large, or would be
// if its rows went on like those so far.
bool check_basis_size(Context *context, size_t rank, size_t entry_count, size_t width);

// Records the error for an exact basis that is too costly. Returns false.
bool fail_long_fractions(Context *context);

void echelon_clear(Echelon *basis);
DEFINE_SCOPED_VALUE(Echelon, echelon_clear)

// The equal model with one state for each row, which is scaled to sum to 1 where `keeps_sums` asks and that
// can be done. In exact arithmetic this proves that the rows span every forward vector. If they do not, the
// result is NULL with no error.
Automaton *echelon_project(Context *context, const Echelon *basis, const Automaton *model, bool keeps_sums);
