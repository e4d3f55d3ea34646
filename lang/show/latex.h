// Values as LaTeX.
#pragma once

#include "lang/show/readable.h"

// All that the output needs. pdfLaTeX does for Latin text; IPA and other scripts need LuaLaTeX or XeLaTeX.
#define LATEX_PREAMBLE                                                                                       \
    "\\documentclass{article}\n"                                                                             \
    "\\usepackage[margin=1in]{geometry}\n"                                                                   \
    "\\usepackage{amsmath, tikz, iftex}\n"                                                                   \
    "\\iftutex\n"                                                                                            \
    "  \\usepackage{fontspec}\n"                                                                             \
    "  \\IfFontExistsTF{CMU Serif}{\\setmainfont{CMU Serif}}{}\n"                                            \
    "  \\tracinglostchars=3\n"                                                                               \
    "\\else\n"                                                                                               \
    "  \\usepackage[T1]{fontenc}\n"                                                                          \
    "  \\IfFileExists{lmodern.sty}{\\usepackage{lmodern}}{}\n"                                               \
    "\\fi\n"                                                                                                 \
    "\\setlength{\\parindent}{0pt}\n"

// For text mode, with no final newline; a number suits math mode too. A function, a class or a learner is an
// error.
bool append_latex(Context *context, Text *out, Value value, NumberLook look);
