// The arguments that the built-ins on probabilities and distances have in common.
#pragma once

#include "lang/value/builtin.h"
#include "runtime/measure/distribution.h"

// What a natural logarithm is divided by to be in that base: 1 if it was left out.
bool argument_log_base(Call *call, int index, double *divisor);

// For a question about whole words, which a PFA without final states answers with 0.
void warn_if_never_stops(Context *context, const Machine *model);

// For a float that is about to be narrowed to a double. `what` is as in "the mass".
void warn_if_beyond_floats(Context *context, const char *what, Number number);
