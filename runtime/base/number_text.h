// Numbers to and from text.
#pragma once

#include "runtime/base/number.h"
#include "runtime/base/text.h"

typedef enum {
    STYLE_SHOWN,    // An integer, a decimal of up to 12 digits if one is equal, or n/d; a float as %.12g.
    STYLE_FULL,     // The same, but a float gets the fewest digits that read back equal.
    STYLE_FRACTION, // n/d, or n if whole; a float is first made exact.
} NumberStyle;

void number_append(Text *text, Number number, NumberStyle style);

// As a decimal of at most that many significant digits.
void number_append_rounded(Text *text, Number number, int digits);

// For a message, as in `fail(context, "%s", number_brief(sum).text)`. A long number is rounded.
typedef struct {
    char text[48];
} BriefNumber;

BriefNumber number_brief(Number number);

// Reads the whole text as an exact decimal (`-3`, `.5`, `1e-6`) or fraction (`1/3`), or as `inf`. False if
// it is none of these. One past the size limit raises the alarm, as in arithmetic.
bool number_parse(const char *text, size_t length, Number *number);

// The same, but gives the nearest float, and fast.
bool number_parse_float(const char *text, size_t length, Number *number);

// A float's shortest decimal, or the exact number itself. The number must be finite.
Number number_to_exact(Number number);

// Just what "%.15g" gives, several times faster.
void append_fifteen_digits(Text *text, double value);
