// Tells the user where a file of words, read by the rules, probably does not mean what was read.
#pragma once

#include "runtime/formats/rows/sample_layout.h"

// The reader must be at the first row of data, and the sample is all that was read from there. Linear time.
void report_doubts(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                   const Sample *sample);
