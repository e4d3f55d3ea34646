// The samples of the learning competitions. A header gives the number of words and the size of the alphabet.
// Each line is then `length symbol...` for PAutomaC and SPiCe, and `label length symbol...` for Abbadingo.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/rows/row_options.h"

// With `header: false`, or after `skip:`, there need be no header; with the first, one is not believed.
Sample *read_counted_words(Context *context, LineReader *lines, const RowOptions *options, bool labelled);

// A whole-number weight is written as that many lines.
bool write_counted_words(Context *context, OutputFile *output, const Sample *sample, bool labelled);

// How many of the lines below such a header have the right length field for each of the two forms.
typedef struct {
    bool has_header, has_tab;
    size_t declared, rows, plain, labelled;
} CountedFit;

CountedFit counted_words_fit(LineReader *lines);
