// The samples of the StaMinA competition. A line is +, - or ? for no label, and then the word's symbols.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/rows/row_options.h"

Sample *read_stamina(Context *context, LineReader *lines, const RowOptions *options);

// Whether a sign starts every line, and stands nowhere else.
bool looks_like_stamina(LineReader *lines);
