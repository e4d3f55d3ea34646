// Works out, from the whole of a file of words, which column holds what and how words are cut into symbols.
#pragma once

#include "runtime/formats/rows/notation.h"
#include "runtime/formats/rows/row_options.h"
#include "runtime/formats/rows/row_reader.h"

// How many cells of a column are of some sort, and the line of the first.
typedef struct {
    size_t count, first_line;
} Tally;

typedef struct {
    Tally filled, numbers, spaced;
    size_t zeros, ones;
    size_t negatives, timestamps; // Counted only under negative: and group:.
    Tally exponents;              // Cells such as "1.1E+11".
} ColumnSurvey;

typedef struct {
    Names *header; // NULL if there is none.
    VECTOR(ColumnSurvey) survey;
    size_t row_count;
    size_t numbered[2];            // Rows whose first cell is their place, from 0 and from 1.
    size_t numeric_rows, decimals; // Rows of several cells whose first is a number; those with a point.
    Tally comments;                // Rows that start as comments do.
    size_t hashes;                 // Other rows whose first cell has a "#" and is no mere rule.
    bool has_row_numbers;          // The first column is untitled and holds nothing else.
    size_t usual_width;            // The cells of the header, or else of the first row with several.

    size_t columns[ROLE_TOTAL];
    bool counts_mix_with_labels; // One column holds both, cell by cell.
    Notation notation;
    Split split;
} SampleLayout;

// Leaves the reader at the first row of data.
bool find_sample_layout(RowReader *rows, const RowOptions *options, SampleLayout *layout);

// Whether the column has no role.
bool is_column_free(const SampleLayout *layout, size_t column);

// Whether the text is a number in some notation, or a fraction.
bool is_count_text(Slice text);

void sample_layout_clear(SampleLayout *layout);
DEFINE_SCOPED_VALUE(SampleLayout, sample_layout_clear)
