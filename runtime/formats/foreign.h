// Formats that we know and do not read. Each is refused by its name, so that none passes for another.
#pragma once

#include "runtime/formats/line_reader.h"

// For a file that is not text, as soon as its bytes are in.
bool check_not_foreign_bytes(Context *context, const LineReader *lines);

// For text whose format nobody has named. In linear time.
bool check_not_foreign_text(Context *context, LineReader *lines);
