// What the symbols of a sample show about its file: a title, a slip or a column that was read as part of a
// word.
#pragma once

#include "runtime/formats/rows/sample_layout.h"

// Whether the first word has more symbols of its own than chance would give it, as a title has.
bool is_first_word_foreign(Context *context, const Sample *sample);

// Gives at most one warning about how the words were cut. The reader must be at the first row of data.
void warn_of_symbols(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                     const Sample *sample);
