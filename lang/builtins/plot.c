#include <unistd.h>

#include "lang/builtins/chart_data.h"
#include "lang/builtins/picture_output.h"
#include "lang/builtins/script_output.h"
#include "lang/show/wrap.h"

enum { PLOT_X, PLOT_Y, PLOT_KIND, PLOT_TITLE, PLOT_X_LABEL, PLOT_Y_LABEL, PLOT_LOG, PLOT_PATH };
enum { USUAL_WIDTH = 80, LEAST_WIDTH = 40, MOST_WIDTH = 110, MOST_SHAPES = 100000, MOST_SERIES = 100 };

// Beyond these, gnuplot's own arithmetic overflows.
static const double LARGEST = 1e300;
static const double SMALLEST = 1e-300;

static const char *text_argument(const Call *call, int index) {
    return is_given(call, index) ? call->arguments[index].string->text : NULL;
}

static bool read_kind(Call *call, Chart *chart) {
    static const char *const names[] = {"line", "points", "bar", "heatmap", NULL};
    static const char *const other_names[] = {"lines", "scatter", "bars", "heat"};
    if (!is_given(call, PLOT_KIND))
        return true;
    int choice = 0;
    while (names[choice] && strcmp(text_argument(call, PLOT_KIND), other_names[choice]) != 0)
        choice++;
    choice = names[choice] ? choice : argument_choice(call, PLOT_KIND, names);
    chart->kind = (ChartKind)choice;
    return choice >= 0;
}

static bool check_log_x(Call *call, const Chart *chart) {
    if (chart->kind <= CHART_POINTS && chart->xs && range_of(chart->xs, chart->count).low >= SMALLEST)
        return true;
    blame(call, PLOT_LOG);
    fail(call->context, "a logarithmic x axis needs lines or points whose x values are all positive");
    return hint(call->context, "give them as in plot([10, 100], ys), or use log: true for the values alone");
}

static bool read_log(Call *call, Chart *chart) {
    static const char *const axes[] = {"x", "y", "xy", NULL};
    if (call->arguments[PLOT_LOG].type == VALUE_BOOLEAN) {
        chart->log_y = call->arguments[PLOT_LOG].boolean;
        return true;
    }
    int choice = argument_choice(call, PLOT_LOG, axes);
    chart->log_x = choice != 1;
    chart->log_y = choice != 0;
    return choice >= 0 && (!chart->log_x || check_log_x(call, chart));
}

static bool drop_what_has_no_place(Context *context, Chart *chart) {
    size_t dropped = 0;
    size_t kept = 0;
    for (double *value = chart->values; value < chart->values + chart->count * chart->series_count; value++) {
        if (fabs(*value) > LARGEST || (chart->log_y && *value < SMALLEST)) {
            *value = NAN;
            dropped++;
        }
        kept += !isnan(*value);
    }
    const char *rule = chart->log_y ? "a logarithmic scale takes only values from 1e-300 to 1e300"
                                    : "a chart takes only finite values, up to 1e300";
    if (kept == 0)
        return fail(context, "there is nothing to plot%s%s", dropped > 0 ? ": " : "",
                    dropped > 0 ? rule : "");
    if (dropped > 0)
        warn(context, "%zu value%s left out: %s", dropped, dropped == 1 ? " is" : "s are", rule);
    return true;
}

static bool check_size(Context *context, const Chart *chart) {
    size_t count = chart->count * chart->series_count;
    if (chart->kind >= CHART_BARS && count > MOST_SHAPES)
        return fail_limit(context, "a chart has room for %d bars or cells, and this has %zu", MOST_SHAPES,
                          count) ||
               hint(context, "plot a part, or use kind: \"line\"");
    if (chart->kind != CHART_HEAT && chart->series_count > MOST_SERIES)
        return fail_limit(context, "a chart has room for %d series, and this has %zu", MOST_SERIES,
                          chart->series_count) ||
               hint(context, "kind: \"heatmap\" takes more");
    return true;
}

static size_t terminal_width(void) {
    size_t columns = terminal_columns(STDOUT_FILENO);
    return columns == 0 ? USUAL_WIDTH : (size_t)fmin(fmax((double)columns, LEAST_WIDTH), MOST_WIDTH);
}

static bool render(Context *context, const void *chart, Format format, Text *out) {
    return format == FORMAT_TEXT ? render_chart_text(context, chart, terminal_width(), out)
                                 : render_chart(context, chart, format, out);
}

static bool read_format(Call *call, const char *path, Format *format) {
    bool is_plain = is_standard_output(path) || slice_is_like(path_extension(path), ".txt");
    *format = is_plain ? FORMAT_TEXT : format_of_path(path);
    if (is_plain || *format == FORMAT_SVG || *format == FORMAT_PNG || *format == FORMAT_PDF)
        return true;
    blame(call, PLOT_PATH);
    fail(call->context, "the name %s is not that of a file that a chart can go in",
         slice_brief(slice_of(path)).text);
    return hint(call->context, "end it in .svg, .png, .pdf or .txt; LaTeX can include a PDF");
}

static Value builtin_plot(Call *call) {
    Context *context = call->context;
    SCOPED(Chart)
    chart = {.title = text_argument(call, PLOT_TITLE),
             .x_label = text_argument(call, PLOT_X_LABEL),
             .y_label = text_argument(call, PLOT_Y_LABEL)};
    const char *path = is_given(call, PLOT_PATH) ? text_argument(call, PLOT_PATH) : "-";
    Format format = FORMAT_TEXT;
    if (!read_format(call, path, &format) ||
        !read_chart(context, call->arguments[PLOT_X], call->arguments[PLOT_Y], &chart) ||
        !read_kind(call, &chart) || !read_log(call, &chart) || !check_size(context, &chart) ||
        !drop_what_has_no_place(context, &chart))
        return FAILED;
    Picture picture = {render, &chart};
    if (!is_given(call, PLOT_PATH) && has_picture_receiver() && !context->limits.safe)
        return show_picture(call, picture) ? NIL : FAILED;
    return write_picture(call, picture, format, path) ? NIL : FAILED;
}

static const Builtin builtins[] = {
    {"plot",
     builtin_plot,
     {{"x", TAKES_LIST | TAKES_MAP | TAKES_TABLE},
      {"y", TAKES_LIST | TAKES_MAP, OPTIONAL},
      {"kind", TAKES_STRING, OPTIONAL},
      {"title", TAKES_STRING, OPTIONAL},
      {"xlabel", TAKES_STRING, OPTIONAL},
      {"ylabel", TAKES_STRING, OPTIONAL},
      {"log", TAKES_BOOLEAN | TAKES_STRING, "false"},
      {"path", TAKES_STRING, OPTIONAL}},
     "A chart, as text or through gnuplot to a .svg, .png or .pdf file. A list gives a line, a map of lists "
     "named "
     "lines, a map of numbers bars, and a table a heat map; with `y`, `x` has the positions. `kind:` is "
     "\"line\", "
     "\"points\", \"bar\" or \"heatmap\". `log: true` puts the values on a logarithmic scale, \"x\" the "
     "positions, "
     "and \"xy\" both.",
     "plot({a: 1/2, b: 1/3}, title: \"First symbol\", path: \"first.svg\")\n"
     "files(\"*.svg\")  #=> [\"first.svg\"]"},
};

const Topic plot_topic = {"Charts", SECTION_FILES, BUILTINS(builtins)};
