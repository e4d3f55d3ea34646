// What save() needs of draw().
#pragma once

#include "lang/value/builtin.h"
#include "runtime/formats/format.h"

// Appends the file that draw() would write of a machine. Any value that latex() takes can be TikZ's ".tex".
bool append_saved_picture(Call *call, Text *out, Value value, Format format);
