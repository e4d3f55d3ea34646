// FASTA: each record is a line that starts with ">" and then its sequence, on any number of lines.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/model/sample.h"

bool looks_like_fasta(LineReader *lines);

// Letters are folded to upper case, and a row's label is its record's name, up to the first blank.
Sample *read_fasta(Context *context, LineReader *lines);
