// Names and numbers as every picture shows them.
#pragma once

#include "runtime/base/number_text.h"

// Control characters are spelled as in a string of the language, a name that is empty or has a blank at an
// end is quoted, and what does not fit in `columns` becomes "…".
void append_legible_name(Text *out, const char *name, size_t columns);

#define ROUNDED_MARK "≈"

// An exact number that is short stays as it is. Any other gets three digits, or more where it would pass
// for 1, and an exact one then starts with ROUNDED_MARK.
BriefNumber legible_number(Number number);

// The same, but 0.25 is 1/4, to stand beside numbers such as 1/3.
BriefNumber legible_fraction(Number number);
