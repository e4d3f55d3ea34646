// A path that a built-in writes to: a file, or the script's own output, which a notebook or run() may be
// collecting.
#pragma once

#include "lang/value/builtin.h"
#include "runtime/formats/output_file.h"

// "-" or "/dev/stdout".
bool is_standard_output(const char *path);

// As output_open() and output_commit(). Standard output gets nothing before the commit.
bool open_output(Call *call, OutputFile *output, const char *path);
bool commit_output(Call *call, OutputFile *output);
