// The two functions of floating.h, each in one type of number.
#pragma once

#include "runtime/algebra/span/floating.h"

typedef struct {
    Automaton *(*forward_reduce)(Context *context, const Automaton *model, double tolerance, bool keeps_sums);
    bool (*first_nonzero_word)(Context *context, const Automaton *model, Witness *witness);
} FloatSearch;

extern const FloatSearch search_in_doubles, search_in_long_doubles;
