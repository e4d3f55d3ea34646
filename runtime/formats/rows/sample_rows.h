// Reads a sample from rows of cells: a word a row, or in an event log a symbol a row. Time is linear.
#pragma once

#include "runtime/formats/rows/row_options.h"
#include "runtime/formats/rows/row_reader.h"

// The reader must have been started.
Sample *read_sample_rows(RowReader *rows, const RowOptions *options);
