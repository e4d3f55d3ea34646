// Tables of the language from and to CSV, and feature tables.
#pragma once

#include "lang/value/collections.h"
#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/rows/row_options.h"

Value load_table_file(Context *context, LineReader *lines, const RowOptions *options, char usual_separator);

// The rows are named by segment, and the cells are "+", "-" and "0".
Value load_feature_file(Context *context, LineReader *lines);

// The names of the rows, if it has any, go in a first column with an empty title.
bool write_table_file(Context *context, OutputFile *output, const Table *table, char separator);
