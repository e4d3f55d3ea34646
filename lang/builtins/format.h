// The patterns of format(): a subset of Python's, in which exact numbers are rounded exactly.
#pragma once

#include "lang/value/value.h"

bool append_formatted(Context *context, Text *out, const char *pattern, const List *values);

// The nearest multiple of 10^-digits, a tie going to the even one. It is exact, and the number must be
// finite.
Number round_to_digits(Number number, int64_t digits);
