#include "runtime/formats/pictures/gnuplot.h"

#include <ctype.h>

#include "runtime/base/system.h"
#include "runtime/formats/pictures/legible.h"
#include "runtime/formats/pictures/thinning.h"
#include "runtime/formats/program.h"

// What stays legible on a chart 800 points wide, whose x axis has room for about 64 characters.
enum { MAX_TICKS = 40, MAX_MARKED_POINTS = 40, MAX_TITLE_WIDTH = 200, COLUMNS_ACROSS = 64 };

// Okabe and Ito's palette, which stays distinct for colour-blind readers.
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

typedef struct {
    Text *out;
    const Chart *chart;
    Format format; // FORMAT_TEXT for the character terminal.
} Script;

// gnuplot runs what is in back quotes even inside a string, so all punctuation goes in as octal escapes.
// Version 5 takes four digits for one that starts with 0, so before a digit the string ends and another is
// joined to it. Its SVG terminal passes "&#x" and "]]>" on as markup, which a word joiner prevents.
static void append_string(const Script *script, const char *text) {
    text_append_char(script->out, '"');
    for (const char *next = text; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (byte >= 128 || isalnum(byte) || byte == ' ')
            text_append_char(script->out, *next);
        else
            text_printf(script->out, isdigit((unsigned char)next[1]) ? "\\%03o\".\"" : "\\%03o", byte);
        if (script->format == FORMAT_SVG && (strncmp(next, "&#x", 3) == 0 || strncmp(next, "]>", 2) == 0))
            text_append(script->out, "\u2060");
    }
    text_append_char(script->out, '"');
}

static void set_title(const Script *script, const char *which, const char *title) {
    if (title == NULL || *title == '\0')
        return;
    SCOPED(Text) lines = {0};
    for (const char *rest = title; *rest;) {
        SCOPED(Text) line = {0};
        text_append(&lines, rest > title ? "\n" : "");
        text_append_slice(&line, slice_take_line(&rest));
        if (line.length > 0)
            append_legible_name(&lines, line.bytes, MAX_TITLE_WIDTH);
        script->out->failed |= line.failed || lines.failed;
    }
    text_printf(script->out, "set %s ", which);
    append_string(script, text_string(&lines));
    text_append_char(script->out, '\n');
}

// Labels go in an array that the plot command reads, since those of `set xtics` are taken for formats.
static void define_labels(const Script *script, const char *name, bool of_series, size_t step) {
    const Chart *chart = script->chart;
    size_t count = of_series ? chart->series_count : chart->count;
    text_printf(script->out, "array %s[%zu]\n", name, (count + step - 1) / step);
    for (size_t i = 0; i < count; i += step) {
        SCOPED(Text) label = {0};
        if (!of_series)
            chart_append_label(&label, chart, i);
        else if (chart->series_names)
            text_append(&label, chart->series_names[i]);
        script->out->failed |= label.failed;
        text_printf(script->out, "%s[%zu] = ", name, i / step + 1);
        append_string(script, text_string(&label));
        text_append_char(script->out, '\n');
    }
    text_printf(script->out, "$%s << END\n", name);
    for (size_t i = 0; i < count; i += step)
        text_printf(script->out, "%zu %zu\n", i, i / step + 1);
    text_append(script->out, "END\n");
}

// 1, 2, 5, 10, 20, ...: the least step that leaves no more ticks than fit.
static size_t tick_step(size_t count, size_t most) {
    size_t step = 1;
    for (int i = 0; (count + step - 1) / step > most; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

// Names that do not fit side by side are turned; numbers are thinned instead.
static void label_x_axis(const Script *script, bool of_series) {
    const Chart *chart = script->chart;
    char *const *names = of_series ? chart->series_names : chart->labels;
    size_t count = of_series ? chart->series_count : chart->count;
    size_t widest = widest_of(names, count);
    size_t room = COLUMNS_ACROSS / (widest > 0 ? widest + 1 : 2);
    size_t most = names ? MAX_TICKS : 16;
    if (script->format == FORMAT_TEXT)
        most = room > 0 ? room : 1;
    size_t step = tick_step(count, most);
    define_labels(script, "across", of_series, step);
    if (script->format != FORMAT_TEXT && (count + step - 1) / step > room)
        text_printf(script->out, "set xtics rotate by %d right\n", count / step > 24 ? 90 : 45);
    text_printf(script->out, "set xrange [-0.5:%zu.5]\n", count - 1);
}

static bool define_data(Context *context, const Script *script) {
    const Chart *chart = script->chart;
    SCOPED_MEMORY bool *kept = thin_chart(context, chart);
    for (size_t series = 0; kept && series < chart->series_count; series++) {
        if (series == 0 || chart->kind != CHART_HEAT)
            text_printf(script->out, "$data%zu << END\n", series);
        for (size_t i = 0; i < chart->count; i++) {
            if (!keep_going(context) || !text_check(context, script->out))
                return false;
            bool is_kept = kept[series * chart->count + i];
            double value = chart_value(chart, series, i);
            double x = chart->kind <= CHART_POINTS ? chart_position(chart, i) : (double)i;
            if (is_kept && !isnan(value))
                text_printf(script->out, "%.17g %.17g %zu\n", x, value, series);
            else if (is_kept && chart->kind == CHART_LINES)
                text_append(script->out, "\n"); // A blank line breaks a line.
        }
        if (series + 1 == chart->series_count || chart->kind != CHART_HEAT)
            text_append(script->out, "END\n");
    }
    return kept != NULL;
}

// Without this, a few whole numbers get ticks at the halves between them.
static void set_numeric_x_axis(const Script *script) {
    const Chart *chart = script->chart;
    Range range = chart_position_range(chart);
    bool is_whole = true;
    for (size_t i = 0; chart->xs && i < chart->count; i++)
        is_whole &= chart->xs[i] == floor(chart->xs[i]);
    if (chart->log_x)
        text_append(script->out, "set logscale x\n");
    else if (is_whole && range.high - range.low <= 10 && fabs(range.high) < 100)
        text_append(script->out, "set xtics 1\n");
    if (!chart->log_x && range.low < range.high) {
        double margin = (range.high - range.low) * 0.02;
        text_printf(script->out, "set xrange [%.17g:%.17g]\n", range.low - margin, range.high + margin);
    }
}

static void set_y_axis(const Script *script) {
    const Chart *chart = script->chart;
    Range range = chart_range(chart);
    if (script->format != FORMAT_TEXT)
        text_append(script->out, "set grid ytics linetype 1 linecolor '#e3e8ea'\n");
    if (chart->log_y)
        text_printf(script->out, "set logscale y\nset yrange [%.17g:%.17g]\n", chart_decades(chart).low,
                    chart_decades(chart).high);
    else if (chart->kind == CHART_BARS && range.low >= 0)
        text_printf(script->out, "set yrange [0:%s]\n", range.high > 0 ? "*" : "1");
    else if (chart->kind == CHART_BARS && range.high <= 0)
        text_append(script->out, "set yrange [*:0]\n");
    else if (chart->kind == CHART_POINTS)
        text_append(script->out, "set offsets 0, 0, graph 0.05, graph 0.05\n");
}

static void append_style(const Script *script, size_t series) {
    static const int marks[] = {7, 5, 9, 13, 11, 15};
    const Chart *chart = script->chart;
    double width = 0.8 / (double)chart->series_count;
    if (chart->kind == CHART_BARS)
        text_printf(script->out, "using ($1%+.9f):2:(%.9f) with boxes fillstyle solid noborder",
                    width * ((double)series + 0.5) - 0.4, width * 0.94);
    else if (chart->kind == CHART_POINTS)
        text_append(script->out, "using 1:2 with points");
    else if (chart->count > (script->format == FORMAT_TEXT ? 1 : MAX_MARKED_POINTS))
        text_append(script->out, "using 1:2 with lines");
    else
        text_append(script->out, "using 1:2 with linespoints");
    if (script->format == FORMAT_TEXT) {
        text_printf(script->out, " linetype %zu", series + 1);
        return;
    }
    text_printf(script->out, " linecolor '%s'", colours[series % COUNT_OF(colours)]);
    if (chart->kind == CHART_LINES)
        text_printf(script->out, " linewidth 2 dashtype %zu", series / COUNT_OF(colours) + 1);
    if (chart->kind == CHART_POINTS || (chart->kind == CHART_LINES && chart->count <= MAX_MARKED_POINTS))
        text_printf(script->out, " pointtype %d pointsize %.1f", marks[series % COUNT_OF(marks)],
                    chart->kind == CHART_POINTS && chart->count <= MAX_MARKED_POINTS ? 1.3 : 0.7);
}

// Each series has a line of the script, since version 6 fails on a long one.
static void plot_series(const Script *script) {
    const Chart *chart = script->chart;
    bool has_labels = chart->labels || chart->kind == CHART_BARS;
    if (has_labels)
        label_x_axis(script, false);
    else
        set_numeric_x_axis(script);
    set_y_axis(script);
    text_append(script->out, "set key outside top right reverse Left samplen 2 spacing 1.3\nplot ");
    for (size_t series = 0; series < chart->series_count; series++) {
        text_printf(script->out, "%s$data%zu ", series > 0 ? ", \\\n" : "", series);
        append_style(script, series);
        text_append(script->out, chart->series_names ? " title " : " notitle");
        if (chart->series_names)
            append_string(script, chart->series_names[series]);
    }
    if (has_labels)
        text_printf(script->out,
                    ", $across using 1:(%.17g):xtic(across[int($2)]) with points pointtype -1 notitle",
                    chart_range(chart).high);
    text_append_char(script->out, '\n');
}

static void write_cells(const Script *script, Range range) {
    const Chart *chart = script->chart;
    for (size_t column = 0; column < chart->series_count; column++)
        for (size_t row = 0; row < chart->count; row++) {
            double value = chart_value(chart, column, row);
            if (!isnan(value))
                text_printf(script->out, "set label '%s' at %zu,%zu center front textcolor '%s'%s\n",
                            legible_number(number_float(value)).text, column, row,
                            chart_share(chart, range, value) > 0.55 ? "white" : "black",
                            chart->series_count > 6 ? " font ',9'" : "");
        }
}

static void plot_heat(const Script *script) {
    const Chart *chart = script->chart;
    Range range = chart_colour_range(chart);
    label_x_axis(script, true);
    define_labels(script, "down", false, tick_step(chart->count, chart->labels ? MAX_TICKS : 20));
    text_printf(script->out,
                "%sset cbrange [%.17g:%.17g]\nset yrange [%zu.5:-0.5]\nset border 15\nunset key\n",
                chart->log_y ? "set logscale cb\n" : "", range.low, range.high, chart->count - 1);
    text_append(script->out, "set palette defined (0 '#f7fbff', 1 '#9ecae1', 2 '#2f7fbc', 3 '#08306b')\n");
    if (chart->series_count <= 10 && chart->count <= 24)
        write_cells(script, range);
    text_append(script->out,
                "plot $data0 using 3:1:(0.5):(0.5):2 with boxxyerror fillstyle solid linecolor palette, "
                "$across using 1:(0):xtic(across[int($2)]) with points pointtype -1, "
                "$down using (0):1:ytic(down[int($2)]) with points pointtype -1\n");
}

// -d leaves the user's own settings unread. gnuplot reads its standard input a byte at a time, unless it is
// given that as a file, which is ten times as fast.
static bool finish_and_run(Context *context, const Script *script, Text *out) {
    const Chart *chart = script->chart;
    text_append(script->out, "set encoding utf8\nset format '%.10g'\n");
    if (script->format != FORMAT_TEXT) {
        set_title(script, "title", chart->title);
        set_title(script, "xlabel", chart->x_label);
        set_title(script, "ylabel", chart->y_label);
    }
    if (!define_data(context, script))
        return false;
    (chart->kind == CHART_HEAT ? plot_heat : plot_series)(script);
    const char *input = standard_input_path();
    Command command = {(const char *[]){"gnuplot", "-d", input, NULL}, "gnuplot-nox",
                       "bars and heat maps as text need no program"};
    return text_check(context, script->out) && run_command(context, command, slice_of_text(script->out), out);
}

// A heat map is as high as its rows need.
bool render_chart(Context *context, const Chart *chart, Format format, Text *out) {
    SCOPED(Text) text = {0};
    int width = 800;
    int height = chart->kind == CHART_HEAT ? (int)fmin(fmax(150 + 36 * (double)chart->count, 300), 900) : 500;
    if (format == FORMAT_SVG)
        text_printf(&text, "set terminal svg size %d,%d background 'white' font 'sans-serif,16'", width,
                    height);
    else if (format == FORMAT_PNG)
        text_printf(
            &text,
            "set terminal pngcairo size %d,%d font 'Helvetica,12' fontscale 2 linewidth 2 pointscale 2",
            2 * width, 2 * height);
    else
        text_printf(&text, "set terminal pdfcairo size %.2fin,%.2fin font 'Helvetica,14'", width / 128.0,
                    height / 128.0);
    text_append(
        &text,
        " noenhanced\nset border 3 linecolor '#546e7a'\nset tics nomirror out scale 0.5 textcolor 'black'\n");
    return finish_and_run(context, &(Script){&text, chart, format}, out);
}

// The caller writes the titles and the key, which this terminal would cut or misplace.
bool plot_in_characters(Context *context, const Chart *chart, size_t width, Text *out) {
    SCOPED(Text) text = {0};
    Chart bare = *chart;
    bare.series_names = NULL;
    text_printf(
        &text,
        "set terminal dumb nofeed noenhanced size %zu,22\nset border 3 back\nset tics nomirror scale 0\n",
        width);
    return finish_and_run(context, &(Script){&text, &bare, FORMAT_TEXT}, out);
}
