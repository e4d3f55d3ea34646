// JFLAP's finite automata and regular expressions, as its versions 7 and 8 save them in XML.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/model/automaton.h"

// An arc that reads several characters gets states of its own between them.
Automaton *read_jflap(Context *context, LineReader *lines);

// In the layout of version 7. Each symbol must be one character. A start is added unless there is just one.
bool write_jflap(Context *context, OutputFile *output, const Automaton *acceptor);
