// CoNLL-U, the treebanks of Universal Dependencies: a token a line, in ten columns. A sentence is a word
// here, and one column of each token its symbol.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/rows/row_options.h"

Sample *read_conllu(Context *context, LineReader *lines, const RowOptions *options);
bool looks_like_conllu(LineReader *lines);
