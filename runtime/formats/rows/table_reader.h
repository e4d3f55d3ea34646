// Reads a CSV or TSV file as a table, a row at a time, after one pass that finds what each column holds.
//
// The first row below any title is the header, unless it is a row of a matrix. If its first cell is empty,
// the first column names the rows.
// A cell is a number if it looks like one, unless it stands in quotes in a file that does not quote
// everything, or its column has a code such as 007.
#pragma once

#include "runtime/formats/rows/notation.h"
#include "runtime/formats/rows/row_options.h"
#include "runtime/formats/rows/row_reader.h"

typedef enum { FIELD_EMPTY, FIELD_BOOLEAN, FIELD_NUMBER, FIELD_TEXT } FieldKind;

typedef struct {
    FieldKind kind;
    bool boolean;
    Number number; // Owned.
    Slice text;    // Valid until the next row.
} Field;

typedef struct TableColumn TableColumn;

// One that is all zeros may be cleared.
typedef struct {
    Names *columns;
    Names *row_names; // NULL if the rows have none.
    size_t row_count;

    RowReader rows;
    Notation notation;
    TableColumn *survey;
    size_t width;
    size_t name_column; // It is none of `columns`. NO_COLUMN if there is none.
    bool quotes_mean_text;
} TableReader;

bool table_reader_open(Context *context, TableReader *table, LineReader *lines, const RowOptions *options,
                       char usual_separator);

// Moves to the next of the `row_count` rows.
bool table_reader_next(TableReader *table);
bool table_reader_field(TableReader *table, size_t column, Field *field);

// Whether text must stand in quotes to be read back as text.
bool looks_like_value(Slice text);

void table_reader_clear(TableReader *table);
DEFINE_SCOPED_VALUE(TableReader, table_reader_clear)

// Moves the reader to the header of a table, past any title. False, with the error set, if there is none.
bool seek_table_header(RowReader *rows);

// The column that row_names: chooses, when the reader's current row is the header.
bool find_name_column(const RowReader *rows, const RowOptions *options, size_t width, size_t *column);
