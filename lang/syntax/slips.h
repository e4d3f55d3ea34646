// Syntax errors: what was found, what could have stood there, and a hint if it looks like a usual slip.
#pragma once

#include "lang/syntax/reader.h"

// For the current token. `expected` holds the parser's names for the tokens that it would take, then NULL.
void report_syntax_error(Reader *reader, const char *const *expected);
