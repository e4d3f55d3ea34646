// Cuts the lines of a file into rows of cells, for word lists, CSV and feature tables.
#pragma once

#include "runtime/base/vector.h"
#include "runtime/formats/line_reader.h"

typedef struct {
    Slice text; // Trimmed, unless it stood in quotes.
    bool quoted;
} Cell;

// Start one as `SCOPED(RowReader) rows = {context, lines, separator, has_quotes};`.
typedef struct {
    Context *context;
    LineReader *lines;
    char separator;  // A space stands for any run of them.
    bool has_quotes; // As in CSV. Otherwise a quote is a character like any other.
    bool is_ragged;  // Rows may have any number of cells.

    // The current row, valid until the next.
    VECTOR(Cell) cells;
    size_t filled;      // The cells that are not empty.
    size_t extent;      // The cells up to the last of those.
    size_t line_number; // Where it starts.
    bool follows_blank; // row_reader_next_filled() passed a blank row to reach it.

    Text unquoted;
    bool warned_of_quotes;
} RowReader;

// Both are false at the end and after an error, which the context tells apart.
bool row_reader_next(RowReader *rows);
bool row_reader_next_filled(RowReader *rows);

// Empty past the end of the row.
static inline Slice row_cell(const RowReader *rows, size_t column) {
    return column < rows->cells.count ? rows->cells.items[column].text : slice_of("");
}

// Warns, once a file, if a quote that may be a symbol has joined lines in the current row: in a cell of TSV
// that holds a tab too, or in the column of the words, which is SIZE_MAX if there is none.
void warn_of_joined_lines(RowReader *rows, size_t word_column);

// A place between rows to come back to.
typedef struct {
    size_t offset, line_number;
} RowMark;

static inline RowMark row_reader_mark(const RowReader *rows) {
    return (RowMark){rows->lines->offset, rows->lines->line_number};
}

static inline void row_reader_seek(RowReader *rows, RowMark mark) {
    rows->lines->offset = mark.offset;
    rows->lines->line_number = mark.line_number;
}

// Passes `skip` lines and a line such as "sep=;". Then, unless the separator is set, picks the one that
// cuts the first rows most evenly, or else `usual`.
bool row_reader_start(RowReader *rows, size_t skip, char usual);

void row_reader_clear(RowReader *rows);
DEFINE_SCOPED_VALUE(RowReader, row_reader_clear)

#define blame_row(rows) blame_line_number((rows)->context, (rows)->lines, (rows)->line_number)
#define fail_at_row(rows, ...)                                                                               \
    (context_record_error((rows)->context, ERROR_INPUT, __VA_ARGS__), blame_row(rows))
