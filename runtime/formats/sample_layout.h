// Works out, from the whole of a file of words, which column holds what and how words are cut into symbols.
#pragma once

#include "runtime/formats/notation.h"
#include "runtime/formats/row_options.h"
#include "runtime/formats/row_reader.h"

#define NO_COLUMN SIZE_MAX

// How many cells of a column are of some sort, and the line of the first.
typedef struct {
    size_t count, first_line;
} Tally;

typedef struct {
    Tally filled, numbers, spaced;
    size_t zeros, ones;
    size_t long_tokens;  // Cells with no space inside and three bytes or more.
    size_t with_commas;  // Cells with no space inside, but a comma or semicolon.
    size_t count_beside; // Cells such as "cat 12".
} ColumnSurvey;

typedef struct {
    Names *header; // NULL if there is none.
    VECTOR(ColumnSurvey) survey;
    size_t row_count;
    size_t usual_width; // The cells of the header, or else of the first row with several.

    size_t columns[ROLE_TOTAL];
    bool counts_mix_with_labels; // One column holds both, cell by cell.
    Notation notation;
    Split split;
} SampleLayout;

// Leaves the reader at the first row of data.
bool find_sample_layout(RowReader *rows, const RowOptions *options, SampleLayout *layout);

// Whether the text is a number in some notation, or a fraction.
bool is_count_text(Slice text);

void sample_layout_clear(SampleLayout *layout);
DEFINE_SCOPED_VALUE(SampleLayout, sample_layout_clear)
