// JFLAP and DOT, which stdlib/ reads from the XML's elements and the drawing's tokens.
#pragma once

#include "lang/eval/interpreter.h"
#include "runtime/formats/line_reader.h"

Value load_jflap_file(Interpreter *interpreter, LineReader *lines);
Value load_dot_file(Interpreter *interpreter, LineReader *lines);
