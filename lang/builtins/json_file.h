// JSON files: machines and samples in their own layout, and any other JSON as lists and maps.
#pragma once

#include "lang/eval/interpreter.h"
#include "lang/value/collections.h"
#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"

Value load_json_file(Interpreter *interpreter, const LineReader *lines);

// A table becomes a list of maps, or a map of maps if its rows have names.
bool write_json_file(Context *context, OutputFile *output, Value value);
