// From a path to bytes: reading, unpacking gzip and converting an encoding, each in steps that Ctrl-C stops.
//
// No text holds a run of zero bytes, so the first two end early, and without an error, soon after `zeros` of
// them. That is how /dev/zero or a huge binary file is refused quickly, by whoever checks the text.
// After an error, `out` has what came before it.
#pragma once

#include "runtime/formats/slice.h"

// UTF-32 has up to six zero bytes in a row.
enum { ZEROS_IN_NO_UTF8 = 1, ZEROS_IN_NO_ENCODING = 8 };

// Standard input if `path` is NULL. Gzip data is read to its end.
bool read_input_file(Context *context, const char *path, size_t zeros, Text *out);

static inline bool is_gzip(Slice bytes) {
    return slice_starts_with(bytes, "\x1F\x8B");
}

// Members that follow each other are joined, as gunzip does.
bool unpack_gzip(Context *context, Slice packed, size_t zeros, Text *out);

// `encoding` is a name that iconv knows.
bool convert_to_utf8(Context *context, Slice bytes, const char *encoding, Text *out);
