// The one way in for text files. It holds the whole file, unzipped, as valid UTF-8 with no BOM, no zero byte
// and "\n" for every line end, so a format may pass over it several times, even on standard input.
//
//     while (line_reader_next_filled(reader))
//         if (!read_entry(context, reader->line))
//             return blame_line(context, reader);
#pragma once

#include <stdio.h>

#include "runtime/formats/slice.h"

typedef struct {
    Context *context; // The one that opened it.
    char *name;       // For messages: the path, or "<stdin>".
    Text text;
    size_t offset;      // Where the next line starts.
    size_t line_number; // Of `line`, from 1. At the end it stays that of the last line.
    Slice line;         // Without its line end; valid as long as the reader is.

    // Only for a window on a large file.
    FILE *file;
    Text unfinished_line;
    size_t lines_before;
    bool slides;
} LineReader;

// "-" is standard input. `encoding` is a name that iconv knows, or NULL for UTF-8.
bool line_reader_open(Context *context, LineReader *reader, const char *path, const char *encoding);

// For a format that is read in one pass: holds only the first lines of a large, plain file. Once `slides` is
// set, passing their end brings the next ones, and then `line` lasts only until the next, and there is no
// rewinding. It is false, with no error and nothing held, for any other file.
bool line_reader_open_window(Context *context, LineReader *reader, const char *path);

// For text that is in memory already.
bool line_reader_open_text(Context *context, LineReader *reader, const char *name, Slice text);

// Moves to the next line, as it is. False at the end, and with the error set after Ctrl-C or a timeout, so
// whoever opened the reader checks the context before trusting what was read.
bool line_reader_next(LineReader *reader);

// Moves to the next line that is not blank, and trims it.
bool line_reader_next_filled(LineReader *reader);

void line_reader_rewind(LineReader *reader);

// Rewinds, and passes over the first lines. It is an error if there are fewer.
static inline bool line_reader_skip(Context *context, LineReader *reader, size_t count) {
    line_reader_rewind(reader);
    for (size_t i = 0; i < count; i++)
        if (!line_reader_next(reader))
            return fail(context, "%s has fewer than %zu lines to skip", reader->name, count);
    return true;
}

// The number of the line that holds this place in the text. It takes linear time, so it is for messages.
size_t line_reader_line_at(const LineReader *reader, const char *place);

void line_reader_clear(LineReader *reader);
DEFINE_SCOPED_VALUE(LineReader, line_reader_clear)

// Puts "file:line: ", or "file: " for line 0, before the recorded error.
void line_reader_prefix_error(Context *context, const LineReader *reader, size_t line_number);

// These are false, as fail() is.
#define blame_line_number(context, reader, line)                                                             \
    (line_reader_prefix_error(context, reader, line), always_false())
#define blame_line(context, reader) blame_line_number(context, reader, (reader)->line_number)
#define blame_file(context, reader) blame_line_number(context, reader, 0)

// fail(), and then blame_line().
#define fail_at_line(context, reader, ...)                                                                   \
    (context_record_error(context, ERROR_INPUT, __VA_ARGS__), blame_line(context, reader))
