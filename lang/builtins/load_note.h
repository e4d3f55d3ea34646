// The line that tells the user what load() made of a file, so that a wrong guess shows at once.
#pragma once

#include "lang/value/value.h"
#include "runtime/formats/format.h"

// `guesses` has phrases such as "no header", or is empty.
void note_what_was_read(Context *context, const char *name, Format format, const Text *guesses, Value value);
