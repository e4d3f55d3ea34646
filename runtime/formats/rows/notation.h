// Numbers as spreadsheets write them: with a decimal point or comma, and perhaps with grouped digits.
// "1,234" can be read in two ways, so the other numbers of the file decide.
#pragma once

#include "runtime/base/number.h"
#include "runtime/formats/slice.h"

typedef struct {
    char decimal;   // '.' or ',' if the user said which.
    char separator; // Of the file's cells.
    bool saw_point, saw_comma;
} Notation;

typedef enum {
    NOT_A_NUMBER,
    NUMBER_PLAIN,   // Such as 12, -0.5, 1,5 or 1e-3, and also 1,234, which may be either.
    NUMBER_GROUPED, // Such as 1,234.5 or 1.234.567.
    NUMBER_SPACED,  // Such as 1 234, which might as well be two symbols.
} NumberShape;

NumberShape number_shape(Slice text);

// The same, and remembers what the text shows about the file's decimal mark.
NumberShape notation_observe(Notation *notation, Slice text);

// A plain decimal is exact, unless it has more than 12 significant digits, as only a float is written.
bool read_decimal(Slice text, Number *number);

// The value of a text that has the shape of a number. It is an error if the file leaves it in doubt.
bool notation_read(Context *context, const Notation *notation, Slice text, Number *number);
