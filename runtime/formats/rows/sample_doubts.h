// Warns of what the note on a file's counts and first word cannot show, since it lies further down.
#pragma once

#include "runtime/formats/rows/sample_layout.h"

// The reader must be at the first row of data, and the sample is all that was read from there. Linear time.
void report_doubts(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                   const Sample *sample);
