#include "runtime/formats/pictures/chart.h"

#include <math.h>

static void free_texts(char **texts, size_t count) {
    for (size_t i = 0; texts && i < count; i++)
        release(texts[i]);
    release(texts);
}

void chart_clear(Chart *chart) {
    free_texts(chart->labels, chart->count);
    free_texts(chart->series_names, chart->series_count);
    RELEASE_ALL(chart->values, chart->xs);
    *chart = (Chart){0};
}

Range range_of(const double *numbers, size_t count) {
    Range range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        range = (Range){fmin(range.low, numbers[i]), fmax(range.high, numbers[i])};
    return range;
}

Range chart_decades(const Chart *chart) {
    Range range = chart_range(chart);
    return (Range){pow(10, ceil(log10(range.low)) - 1), pow(10, ceil(log10(range.high)))};
}

Range chart_colour_range(const Chart *chart) {
    Range range = chart_range(chart);
    if (chart->log_y)
        return chart_decades(chart);
    if (range.low == range.high)
        return (Range){fmin(range.low, 0), range.high == 0 ? 1 : fmax(range.high, 0)};
    return (Range){range.low > 0 && range.high <= 1 ? 0 : range.low, range.high};
}

double chart_share(const Chart *chart, Range range, double value) {
    if (chart->log_y)
        return (log(value) - log(range.low)) / (log(range.high) - log(range.low));
    return (value - range.low) / (range.high - range.low);
}

void chart_append_label(Text *out, const Chart *chart, size_t position) {
    if (chart->labels)
        text_append(out, chart->labels[position]);
    else
        text_printf(out, "%.12g", chart_position(chart, position));
}
