// Pronouncing dictionaries, as CMUdict and Kaldi have them: a spelling, which is the label, and then its
// phones.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/rows/row_options.h"

Sample *read_lexicon(Context *context, LineReader *lines, const RowOptions *options);

// Whether most of its first entries have phones. A list of words, with counts or not, may be called .dict
// too.
bool looks_like_lexicon(LineReader *lines);
