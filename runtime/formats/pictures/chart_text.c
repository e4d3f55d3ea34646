// Charts as text. gnuplot's character terminal draws lines well, but it cannot shade a heat map, and it has
// no room for the names of upright bars; so those two are written here.

#include "runtime/base/unicode.h"
#include "runtime/formats/pictures/gnuplot.h"
#include "runtime/formats/pictures/legible.h"

enum { MAX_TITLE_WIDTH = 200, VALUE_COLUMNS = 10, MIN_BAR_WIDTH = 10, MAX_BAR_WIDTH = 50 };

static const char *const shades[] = {"·", "░", "▒", "▓", "█"};

static size_t width_of(const char *text) {
    return unicode_width(text, strlen(text));
}

static void append_padded(Text *out, const char *text, size_t width) {
    text_append(out, text);
    text_append_repeated(out, ' ', width > width_of(text) ? width - width_of(text) : 0);
}

static void end_line(Text *out) {
    size_t length = out->length;
    while (length > 0 && out->bytes[length - 1] == ' ')
        length--;
    text_truncate(out, length);
    text_append_char(out, '\n');
}

static void append_title(Text *out, const char *title, size_t indent) {
    if (title == NULL || *title == '\0')
        return;
    text_append_repeated(out, ' ', indent);
    append_legible_name(out, title, MAX_TITLE_WIDTH);
    end_line(out);
}

// Gives the label's own width.
static size_t append_row_label(Text *out, const Chart *chart, size_t position, size_t width) {
    SCOPED(Text) label = {0};
    chart_append_label(&label, chart, position);
    out->failed |= label.failed;
    append_padded(out, text_string(&label), width);
    return width_of(text_string(&label));
}

static size_t widest_row_label(const Chart *chart) {
    SCOPED(Text) scratch = {0};
    size_t widest = 0;
    for (size_t i = 0; i < chart->count; i++) {
        size_t width = append_row_label(&scratch, chart, i, 0);
        widest = width > widest ? width : widest;
        text_truncate(&scratch, 0);
    }
    return widest;
}

// Only the right end of a bar can be drawn in eighths of a column.
static void append_bar(Text *out, const Chart *chart, Range range, double value, size_t room) {
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    long origin = chart->log_y ? 0 : lround(chart_share(chart, range, 0) * (double)room);
    double reach = chart_share(chart, range, value) - (chart->log_y ? 0 : chart_share(chart, range, 0));
    long eighths = value < 0 ? 8 * lround(fmin(-reach * (double)room, (double)origin))
                             : lround(reach * (double)room * 8);
    text_append_repeated(out, ' ', (size_t)(value < 0 ? origin - eighths / 8 : origin));
    for (; eighths > 0; eighths -= 8)
        text_append(out, parts[eighths < 8 ? eighths : 8]);
    text_printf(out, " %s", legible_number(number_float(value)).text);
}

static bool write_bars(Context *context, const Chart *chart, size_t width, Text *out) {
    // Bars start at 0, or on a logarithmic scale at the power of ten below the least value.
    Range values = chart_range(chart);
    Range range = chart->log_y ? (Range){chart_decades(chart).low, values.high}
                               : (Range){fmin(values.low, 0),
                                         values.low == 0 && values.high == 0 ? 1 : fmax(values.high, 0)};
    size_t labels = widest_row_label(chart) + 2;
    size_t names = chart->series_names ? widest_of(chart->series_names, chart->series_count) + 2 : 0;
    double room =
        fmin(fmax((double)width - (double)(labels + names + VALUE_COLUMNS), MIN_BAR_WIDTH), MAX_BAR_WIDTH);
    append_title(out, chart->x_label, 0);
    for (size_t i = 0; i < chart->count && keep_going(context); i++)
        for (size_t series = 0; series < chart->series_count; series++) {
            if (series == 0)
                append_row_label(out, chart, i, labels);
            else
                text_append_repeated(out, ' ', labels);
            append_padded(out, chart->series_names ? chart->series_names[series] : "", names);
            if (!isnan(chart_value(chart, series, i)))
                append_bar(out, chart, range, chart_value(chart, series, i), (size_t)room);
            end_line(out);
        }
    append_title(out, chart->y_label, labels + names);
    text_append(out, chart->log_y ? "(logarithmic scale)\n" : "");
    return keep_going(context);
}

// The least value has a shade to itself, so that zeros stand out from small chances.
static void append_cell(Text *out, const Chart *chart, Range range, double value, size_t width) {
    const char *shade =
        isnan(value) ? " " : shades[(int)fmin(fmax(ceil(4 * chart_share(chart, range, value)), 0), 4)];
    for (size_t i = 0; i < width; i++)
        text_append(out, shade);
    text_append_char(out, ' ');
}

static void append_scale(Text *out, const Chart *chart, Range range) {
    for (int i = 0; i <= 4; i++) {
        double bound = chart->log_y ? exp(log(range.low) + (log(range.high) - log(range.low)) * i / 4)
                                    : range.low + (range.high - range.low) * i / 4;
        text_printf(out, "%s %s%s   ", shades[i], i > 0 ? "≤ " : "",
                    legible_number(number_float(bound)).text);
    }
    end_line(out);
}

static size_t cell_width(const Chart *chart, size_t column) {
    size_t name = chart->series_names ? width_of(chart->series_names[column]) : 0;
    size_t least = chart->series_count <= 12 ? 4 : 2;
    return name > least ? name : least;
}

// The columns from `first` up to `end`.
static bool write_heat_block(Context *context, const Chart *chart, Range range, size_t first, size_t end,
                             size_t labels, Text *out) {
    text_append_repeated(out, ' ', labels);
    for (size_t column = first; column < end; column++)
        append_padded(out, chart->series_names ? chart->series_names[column] : "",
                      cell_width(chart, column) + 1);
    end_line(out);
    for (size_t row = 0; row < chart->count && keep_going(context); row++) {
        append_row_label(out, chart, row, labels);
        for (size_t column = first; column < end; column++)
            append_cell(out, chart, range, chart_value(chart, column, row), cell_width(chart, column));
        end_line(out);
    }
    return keep_going(context);
}

// Columns that do not fit go on in another block below.
static bool write_heat(Context *context, const Chart *chart, size_t width, Text *out) {
    size_t labels = widest_row_label(chart) + 2;
    Range range = chart_colour_range(chart);
    append_title(out, chart->y_label, 0);
    append_title(out, chart->x_label, labels);
    for (size_t first = 0, end = 0; first < chart->series_count; first = end) {
        size_t used = labels;
        while (end < chart->series_count && (end == first || used + cell_width(chart, end) <= width))
            used += cell_width(chart, end++) + 1;
        if (!write_heat_block(context, chart, range, first, end, labels, out))
            return false;
    }
    append_scale(out, chart, range);
    return true;
}

// gnuplot draws its lines with these characters in turn, and its points with the letters.
static void append_key(Text *out, const Chart *chart) {
    static const char pens[] = "*#$%@&=";
    bool has_lines = chart->kind == CHART_LINES && chart->count > 1;
    for (size_t i = 0; chart->series_names && i < chart->series_count; i++) {
        text_append(out, "  ");
        text_append_repeated(out, (char)(has_lines ? pens[i % strlen(pens)] : 'A' + (int)(i % 26)),
                             has_lines ? 3 : 1);
        text_printf(out, " %s\n", chart->series_names[i]);
    }
}

static bool write_curves(Context *context, const Chart *chart, size_t width, Text *out) {
    SCOPED(Text) drawn = {0};
    if (!plot_in_characters(context, chart, width, &drawn))
        return false;
    append_title(out, chart->y_label, 0);
    for (const char *rest = text_string(&drawn); *rest;) {
        Slice line = slice_take_line(&rest);
        if (strspn(line.text, " \f") < line.length) {
            text_append_bytes(out, line.text, unicode_valid_length(line.text, line.length));
            end_line(out);
        }
    }
    size_t label = chart->x_label ? width_of(chart->x_label) : 0;
    append_title(out, chart->x_label, label < width ? (width - label) / 2 : 0);
    append_key(out, chart);
    return true;
}

bool render_chart_text(Context *context, const Chart *chart, size_t width, Text *out) {
    append_title(out, chart->title, 0);
    if (chart->kind == CHART_BARS)
        return write_bars(context, chart, width, out) && text_check(context, out);
    return (chart->kind == CHART_HEAT ? write_heat : write_curves)(context, chart, width, out) &&
           text_check(context, out);
}
