// Numbers and tables as people read them: at the prompt, in notebooks, in workings and in LaTeX. What a
// script prints is never rounded.
#pragma once

#include "lang/value/value.h"

typedef enum {
    LOOK_EXACT,     // As print() has it.
    LOOK_READABLE,  // The same, but a long fraction is rounded.
    LOOK_BRIEF,     // The same for all but the shortest, for one who typed decimals.
    LOOK_FRACTIONS, // A fraction even where a decimal would do, unless that is long.
    LOOK_DECIMALS,  // Never a fraction.
} NumberLook;

// True if an exact number had to be rounded, which the caller then marks.
bool append_in_look(Text *out, Number number, NumberLook look);

// The one look for all the cells: fractions if some need them and all are short, and else decimals if any is
// long.
NumberLook table_look(const Table *table);

// The table itself, or for the trellis of a word, one that has each row's symbol and no row that the books
// lack.
Value table_as_shown(Context *context, const Table *table);
