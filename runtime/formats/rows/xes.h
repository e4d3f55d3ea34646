// XES, the event logs of process mining (IEEE 1849). A trace is a word, with its events in the file's order.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/rows/row_options.h"

// An event's symbol is its attribute concept:name, or the one that word: names.
Sample *read_xes(Context *context, LineReader *lines, const RowOptions *options);
