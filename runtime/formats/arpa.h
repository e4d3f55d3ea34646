// ARPA files: back-off n-gram models, with base-10 logarithms in which -99 stands for a weight of 0.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/model/ngram.h"

// Whether some line is \data\ and the next one gives a count. It rewinds the reader.
bool looks_like_arpa(LineReader *reader);

// From the start of the reader, in linear time. The alphabet is the unigrams in their order, without <s>
// and </s>. The header's counts are checked and never trusted.
Ngram *read_arpa(Context *context, LineReader *reader);

// The caller opens and commits the file. A symbol that holds a space, tab or line end, or is named <s> or
// </s>, is an error. Exact weights are rounded.
bool write_arpa(Context *context, OutputFile *output, const Ngram *ngram);
