// Charts: lines, points, bars and heat maps.
#pragma once

#include "runtime/base/names.h"
#include "runtime/formats/format.h"

typedef enum { CHART_LINES, CHART_POINTS, CHART_BARS, CHART_HEAT } ChartKind;

// A grid of values: each series has one at each position. In a heat map the positions are the rows, and the
// series the columns. There is at least one value that is not missing.
typedef struct {
    ChartKind kind;
    size_t count, series_count;
    double *values;      // A series after a series. NAN where one is missing, and else finite.
    double *xs;          // Of each position, for lines and points; NULL for 0, 1, 2, ...
    char **labels;       // Of each position, or NULL. With these there are no `xs`.
    char **series_names; // NULL if the one series has no name.
    bool log_x, log_y;   // `log_y` is about the values, whatever the kind. All that it covers is positive.
    const char *title, *x_label, *y_label; // Borrowed, or NULL.
} Chart;

void chart_clear(Chart *chart);
DEFINE_SCOPED_VALUE(Chart, chart_clear)

static inline double chart_value(const Chart *chart, size_t series, size_t position) {
    return chart->values[series * chart->count + position];
}

static inline double chart_position(const Chart *chart, size_t position) {
    return chart->xs ? chart->xs[position] : (double)position;
}

typedef struct {
    double low, high;
} Range;

// Of the numbers that are not NAN.
Range range_of(const double *numbers, size_t count);

static inline Range chart_range(const Chart *chart) {
    return range_of(chart->values, chart->count * chart->series_count);
}

static inline Range chart_position_range(const Chart *chart) {
    return chart->xs ? range_of(chart->xs, chart->count) : (Range){0, (double)chart->count - 1};
}

// The powers of ten around the values, for a logarithmic scale. The lower one is below them all.
Range chart_decades(const Chart *chart);

// The range of a heat map's colours, which is never empty, and starts at 0 if the values are all
// probabilities.
Range chart_colour_range(const Chart *chart);

// From 0 to 1, on the chart's scale.
double chart_share(const Chart *chart, Range range, double value);

// The position's label, or else its number.
void chart_append_label(Text *out, const Chart *chart, size_t position);

// As SVG, PNG or PDF, through gnuplot.
bool render_chart(Context *context, const Chart *chart, Format format, Text *out);

// As lines of text that fit the width. Only lines and points need gnuplot.
bool render_chart_text(Context *context, const Chart *chart, size_t width, Text *out);
