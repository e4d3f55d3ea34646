// The one way out for files. Text goes to a temporary file beside the target, which replaces the target
// only once it is complete, so a failure leaves the old file whole.
//
//     SCOPED(OutputFile) output = {0};
//     if (!output_open(context, &output, path))
//         return false;
//     ... text_append(&output.text, line); if (!output_flush(context, &output)) return false; ...
//     return output_commit(context, &output);
//
// One that was never opened keeps all of its text in memory.
#pragma once

#include "runtime/base/text.h"
#include "runtime/formats/destination.h"

typedef struct {
    Text text;  // What has not been written yet. It may hold any bytes.
    char *path; // As it was given.
    Destination destination;
    struct z_stream_s *compressor;
} OutputFile;

// A name that ends in ".gz" is compressed. It is refused in safe mode.
bool output_open(Context *context, OutputFile *output, const char *path);

// Writes the text out if much has gathered, and checks the alarm. Call it after each line or so.
bool output_flush(Context *context, OutputFile *output);

// Gets everything onto the disk without replacing the target, for files that are saved together.
bool output_finish(Context *context, OutputFile *output);

// Finishes, and replaces the target. Ctrl-C does not stop a file that is finished already.
bool output_commit(Context *context, OutputFile *output);

// Before a commit, this abandons the file.
void output_clear(OutputFile *output);
DEFINE_SCOPED_VALUE(OutputFile, output_clear)

// All of the above, for a file that is in memory.
bool write_whole_file(Context *context, const char *path, const char *bytes, size_t length);
