// Tables of the language from and to CSV, and feature tables.
#pragma once

#include "lang/value/collections.h"
#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/rows/row_options.h"

Value load_table_file(Context *context, LineReader *lines, const RowOptions *options, char usual_separator);

// The rows are named by segment, and the cells are strings such as "+", "0" and "+,-".
Value load_feature_file(Context *context, LineReader *lines, const RowOptions *options);

// The names of the rows, if it has any, go in a first column with an empty title.
bool write_table_file(Context *context, OutputFile *output, const Table *table, char separator);

// A list of numbers, which is one column, or of equally long lists of them.
bool is_matrix(Value value);

// With no header, as NumPy and MATLAB take it.
bool write_matrix_file(Context *context, OutputFile *output, const List *rows, char separator);
