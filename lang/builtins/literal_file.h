// A .pfa file as data: one automaton literal, or several with `*` between them. Nothing in it is run.
#pragma once

#include "lang/eval/interpreter.h"
#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"

// It uses the reader's text up.
Value load_literal_file(Interpreter *interpreter, LineReader *lines);
bool write_literal_file(Context *context, OutputFile *output, const Machine *machine);
