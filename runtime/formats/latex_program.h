// Has LaTeX make a PDF.
#pragma once

#include "runtime/formats/slice.h"

// Appends the PDF of a whole document. It uses pdfLaTeX, which is quicker, unless the text needs LuaLaTeX.
bool compile_latex(Context *context, const char *document, Text *out);
