// Text and numbers as LaTeX. Neither needs a package.
#pragma once

#include "runtime/base/number_text.h"

// Any text, for text mode, so that it prints as itself: in a paragraph, a table's cell, a TikZ node or the
// \text of a formula. Latin letters, single Greek letters and common mathematical signs suit any engine.
// Other characters, such as IPA, stay Unicode, for LuaLaTeX or XeLaTeX. Lines are stacked, and the other
// control characters are spelled as in a string of the language.
void latex_append_text(Text *out, const char *text);

// For math mode: the number as it is shown, with \frac, \times 10^{n} and \infty.
void latex_append_number(Text *out, Number number);

// The same for a number that is already written, in any NumberStyle.
void latex_append_numeral(Text *out, const char *numeral);
