// Feature tables: a segment a row, a feature a column, and in each cell +, -, 0 or a contour such as +,-.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/rows/row_options.h"

typedef struct {
    Names *segments, *features;
    Names *values;
    IndexVector cells; // Each is one of `values`; a row after a row.
} FeatureChart;

// A column with no such value at all is passed over, and so is a row that repeats another.
bool read_feature_chart(Context *context, LineReader *lines, const RowOptions *options, FeatureChart *chart);

// Whether the first rows below a header hold a name and then mostly such values.
bool looks_like_feature_chart(Context *context, LineReader *lines);

void feature_chart_clear(FeatureChart *chart);
DEFINE_SCOPED_VALUE(FeatureChart, feature_chart_clear)
