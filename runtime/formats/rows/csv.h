// CSV and TSV files: samples, and the cells of tables. table_reader.h reads tables.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/rows/row_options.h"

// `usual` is the separator to assume where the file shows none.
Sample *read_csv_sample(Context *context, LineReader *lines, const RowOptions *options, char usual);
bool write_csv_sample(Context *context, OutputFile *output, const Sample *sample, char separator);

// Text that a spreadsheet would run as a formula gets an apostrophe in front, which csv_unguard() takes off.
// With `quoted`, or where it needs them, the cell stands in quotes.
bool csv_append_text(Context *context, Text *out, Slice text, bool quoted);
Slice csv_unguard(Slice text);

// As a decimal: exact if it has a short one, and else the nearest float.
void csv_append_number(Text *out, Number number);
