// Reads the REPL's lines with Readline: editing, Tab, and Ctrl-C at the prompt.
#pragma once

#include "lang/eval/interpreter.h"

// `statement` is the caller's text of the lines so far. It chooses the prompt, gives Tab its surroundings,
// and is emptied by Ctrl-C.
void editor_start(Interpreter *interpreter, Text *statement);

// A line, or several that were pasted at once, for free(); NULL after Ctrl-D.
char *editor_read(void);

// Whether more input is waiting, as it is during a paste.
bool editor_has_input(void);
