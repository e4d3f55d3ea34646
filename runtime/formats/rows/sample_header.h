// Finds the header of a file of words, which is optional and may stand below a title.
#pragma once

#include "runtime/formats/rows/row_options.h"
#include "runtime/formats/rows/row_reader.h"

// Leaves the reader at the first row of data. `*header` gets the titles of the columns, or stays NULL.
// An empty or repeated title is made unique.
bool find_sample_header(RowReader *rows, const RowOptions *options, Names **header);

// Whether a column with this title has the role, by the user's choice or else by its usual names.
bool title_has_role(Context *context, const RowOptions *options, Slice title, ColumnRole role);

// Whether event logs call their column of cases so, or that of events.
bool is_case_title(Slice text);
bool is_event_title(Slice text);

// Such as "Total", which starts a spreadsheet's last row.
bool is_total_title(Slice text);

// The first `count` cells of the current row as the titles of columns.
Names *titles_of_row(const RowReader *rows, size_t count);
