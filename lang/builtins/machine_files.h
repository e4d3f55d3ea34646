// JFLAP and DOT, which stdlib/ reads from the XML's elements and the drawing's tokens.
#pragma once

#include "lang/eval/interpreter.h"
#include "runtime/formats/line_reader.h"

Value load_jflap_file(Interpreter *interpreter, LineReader *lines);
Value load_dot_file(Interpreter *interpreter, LineReader *lines);

// Calls reader(name, parts) of stdlib/. An error that does not name the file already gets it in front.
Value call_reader(Interpreter *interpreter, const LineReader *lines, const char *reader, Value parts);
