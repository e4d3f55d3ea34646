// Word lists: a word a line, and after tabs perhaps a count and a label.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/rows/row_options.h"

Sample *read_word_list(Context *context, LineReader *lines, const RowOptions *options);
bool write_word_list(Context *context, OutputFile *output, const Sample *sample);
