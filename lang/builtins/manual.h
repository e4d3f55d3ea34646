// The front end's way to the manual, which stdlib/manual.pfa writes.
#pragma once

#include "lang/eval/interpreter.h"

// Help on a function or topic of this name; with "", the overview.
bool append_help(Interpreter *interpreter, Text *out, const char *name);

// What a line such as `?name` or `help name`, with no blanks at its end, asks about: "" for the overview, and
// NULL if the line is code.
const char *help_command(const Interpreter *interpreter, const char *line);

// Every built-in, as Markdown.
bool append_reference(Interpreter *interpreter, Text *out);
