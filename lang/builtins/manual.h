// The manual, made from the table of built-ins and the `##` lines of the standard library.
#pragma once

#include "lang/eval/interpreter.h"

// The topics of `help` in turn, and then NULL.
const char *help_topic(size_t index);

// Help on a function or topic of this name; with NULL or "", the overview.
bool append_help(Interpreter *interpreter, Text *out, const char *name);
void append_function_help(Text *out, const Function *function);

// What a line such as `?name` or `help name`, with no blanks at its end, asks about: "" for the overview, and
// NULL if the line is code.
const char *help_command(const Interpreter *interpreter, const char *line);

// Every built-in, as Markdown.
void append_reference(const Interpreter *interpreter, Text *out);
