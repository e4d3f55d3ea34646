// Text and numbers as LaTeX.
#pragma once

#include "runtime/base/number_text.h"

// Any text, for text mode, so that it prints as itself: in a paragraph, a table's cell, a TikZ node or the
// \text of a formula. Latin letters, single Greek letters and common mathematical signs suit any engine.
// Other characters, such as IPA, stay Unicode, for LuaLaTeX or XeLaTeX. Lines are stacked, and the other
// control characters are spelled as in a string of the language. Ctrl-C or a timeout makes the text fail,
// so call keep_going() before text_check().
void latex_append_text(Text *out, const char *text);

// A small fraction stays small in a display, and needs amsmath.
typedef enum { FRACTION_USUAL, FRACTION_SMALL } FractionSize;

// For math mode: a number that is written in any NumberStyle, with \frac, \times 10^{n} and \infty.
void latex_append_numeral(Text *out, const char *numeral, FractionSize size);
