#include "runtime/formats/pictures/thinning.h"

#include <math.h>
#include <string.h>

// A chart is at most 1,600 pixels by 1,000, and a mark is more than 4 across.
enum { MAX_UNTHINNED_VALUES = 10000, STRIPS = 1600, GRID_COLUMNS = 400, GRID_ROWS = 250 };

typedef struct {
    Range range; // Of the logarithms, if it is logarithmic.
    bool is_logarithmic;
} Axis;

typedef struct {
    const Chart *chart;
    Axis across, up;
} Canvas;

static Axis axis_over(Range range, bool is_logarithmic) {
    return (Axis){is_logarithmic ? (Range){log(range.low), log(range.high)} : range, is_logarithmic};
}

// Which of `count` equal parts of the axis the value is in.
static size_t part_of(Axis axis, double value, size_t count) {
    double offset = (axis.is_logarithmic ? log(value) : value) - axis.range.low;
    return offset > 0
               ? (size_t)fmin(offset / (axis.range.high - axis.range.low) * (double)count, (double)count - 1)
               : 0;
}

static size_t column_of(const Canvas *canvas, size_t position, size_t count) {
    return part_of(canvas->across, chart_position(canvas->chart, position), count);
}

// A run of missing values is thinned like any other, so a gap stays a gap.
static void thin_line(const Canvas *canvas, const double *values, bool *kept) {
    size_t count = canvas->chart->count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t strip = column_of(canvas, first, STRIPS);
        size_t least = first;
        size_t greatest = first;
        for (; end < count && column_of(canvas, end, STRIPS) == strip &&
               !isnan(values[end]) == !isnan(values[first]);
             end++) {
            least = values[end] < values[least] ? end : least;
            greatest = values[end] > values[greatest] ? end : greatest;
        }
        kept[first] = kept[least] = kept[greatest] = kept[end - 1] = true;
    }
}

static bool thin_points(Context *context, const Canvas *canvas, const double *values, bool *kept) {
    SCOPED_MEMORY bool *is_taken = ALLOCATE(context, (size_t)GRID_COLUMNS * GRID_ROWS, bool);
    for (size_t i = 0; is_taken && i < canvas->chart->count; i++) {
        if (isnan(values[i]))
            continue;
        size_t cell =
            column_of(canvas, i, GRID_COLUMNS) * GRID_ROWS + part_of(canvas->up, values[i], GRID_ROWS);
        kept[i] = !is_taken[cell];
        is_taken[cell] = true;
    }
    return is_taken != NULL;
}

bool *thin_chart(Context *context, const Chart *chart) {
    SCOPED_MEMORY bool *kept = ALLOCATE(context, size_product(chart->count, chart->series_count), bool);
    if (kept == NULL)
        return NULL;
    Canvas canvas = {chart, axis_over(chart_position_range(chart), chart->log_x),
                     axis_over(chart_range(chart), chart->log_y)};
    for (size_t start = 0; start < chart->count * chart->series_count; start += chart->count) {
        if (chart->kind > CHART_POINTS || chart->count <= MAX_UNTHINNED_VALUES)
            memset(kept + start, true, chart->count);
        else if (chart->kind == CHART_LINES)
            thin_line(&canvas, chart->values + start, kept + start);
        else if (!thin_points(context, &canvas, chart->values + start, kept + start))
            return NULL;
    }
    return TAKE(kept);
}
