// Feature tables: a segment a row, a feature a column, and +, - or 0 in each cell.
#pragma once

#include "runtime/base/names.h"
#include "runtime/formats/line_reader.h"

typedef struct {
    Names *segments, *features;
    Text values; // '+', '-' or '0', a row after a row.
} FeatureChart;

bool read_feature_chart(Context *context, LineReader *lines, FeatureChart *chart);

// Whether the first rows below a header hold a name and then mostly such values.
bool looks_like_feature_chart(Context *context, LineReader *lines);

void feature_chart_clear(FeatureChart *chart);
DEFINE_SCOPED_VALUE(FeatureChart, feature_chart_clear)
