// Draws the chart that stdlib/charts.pfa has made of plot's arguments.
#include <unistd.h>

#include "lang/builtins/picture_output.h"
#include "lang/builtins/script_output.h"
#include "lang/show/wrap.h"
#include "runtime/formats/pictures/chart.h"
#include "runtime/formats/pictures/legible.h"
#include "runtime/formats/program.h"

enum { SERIES, NAMES, LABELS, XS, KIND, LOG_X, LOG_Y, TITLE, X_LABEL, Y_LABEL, PLOT_PATH };
enum { USUAL_WIDTH = 80, MIN_WIDTH = 40, MAX_WIDTH = 110, LONGEST_LABEL = 60 };

// Empty text is most often the empty word.
static char **read_labels(Context *context, Value texts) {
    char **labels = is_nil(texts) ? NULL : ALLOCATE(context, texts.list->count, char *);
    for (size_t i = 0; labels && i < texts.list->count && !context_failed(context); i++) {
        const char *text = texts.list->items[i].string->text;
        SCOPED(Text) label = {0};
        append_legible_name(&label, *text ? text : "ε", LONGEST_LABEL);
        if (text_check(context, &label))
            labels[i] = duplicate_text(context, label.bytes, label.length);
    }
    return labels;
}

// The items of lists that are equally long, one list after another, with NAN for nil.
static double *read_rows(Context *context, const Value *rows, size_t row_count) {
    size_t width = rows[0].list->count;
    double *numbers = ALLOCATE(context, size_product(row_count, width), double);
    for (size_t i = 0; numbers && i < row_count * width; i++) {
        Value item = rows[i / width].list->items[i % width];
        numbers[i] = is_nil(item) ? NAN : value_double(item);
    }
    return numbers;
}

static size_t chart_width(void) {
    size_t columns = terminal_columns(STDOUT_FILENO);
    return columns == 0 ? USUAL_WIDTH : (size_t)fmin(fmax((double)columns, MIN_WIDTH), MAX_WIDTH);
}

static bool render(Context *context, const void *chart, Format format, Text *out) {
    return format == FORMAT_TEXT ? render_chart_text(context, chart, chart_width(), out)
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

static Value builtin_draw_chart(Call *call) {
    static const char *const kinds[] = {"line", "points", "bar", "heatmap", NULL};
    Context *context = call->context;
    const List *series = call->arguments[SERIES].list;
    SCOPED(Chart)
    chart = {.kind = (ChartKind)argument_choice(call, KIND, kinds),
             .count = series->items[0].list->count,
             .series_count = series->count,
             .values = read_rows(context, series->items, series->count),
             .xs = is_given(call, XS) ? read_rows(context, &call->arguments[XS], 1) : NULL,
             .labels = read_labels(context, call->arguments[LABELS]),
             .series_names = read_labels(context, call->arguments[NAMES]),
             .log_x = call->arguments[LOG_X].boolean,
             .log_y = call->arguments[LOG_Y].boolean,
             .title = argument_text(call, TITLE, NULL),
             .x_label = argument_text(call, X_LABEL, NULL),
             .y_label = argument_text(call, Y_LABEL, NULL)};
    const char *path = argument_text(call, PLOT_PATH, "-");
    Format format = FORMAT_TEXT;
    if (context_failed(context) || !read_format(call, path, &format))
        return FAILED;
    Picture picture = {render, &chart};
    if (!is_given(call, PLOT_PATH) && has_picture_receiver() && !context->limits.safe)
        return picture_result(call, show_picture(call, picture));
    return picture_result(call, write_picture(call, picture, format, path));
}

static Value builtin_lacks_gnuplot(Call *call) {
    return boolean_value((call->arguments[0].boolean || has_picture_receiver()) &&
                         !call->context->limits.safe && !can_run(call->context, "gnuplot"));
}

static const Builtin builtins[] = {
    {"_lacks_gnuplot",
     builtin_lacks_gnuplot,
     {{"is_saved", TAKES_BOOLEAN}},
     "Whether a chart is to be a picture, in a file or a front end, and there is no gnuplot to draw it."},
    {"_draw_chart",
     builtin_draw_chart,
     {{"series", TAKES_LIST},
      {"names", TAKES_LIST, OPTIONAL},
      {"labels", TAKES_LIST, OPTIONAL},
      {"xs", TAKES_LIST, OPTIONAL},
      {"kind", TAKES_STRING},
      {"log_x", TAKES_BOOLEAN},
      {"log_y", TAKES_BOOLEAN},
      {"title", TAKES_STRING, OPTIONAL},
      {"xlabel", TAKES_STRING, OPTIONAL},
      {"ylabel", TAKES_STRING, OPTIONAL},
      {"path", TAKES_STRING, OPTIONAL}},
     "Shows or writes a Chart, whose parts are as chart.h requires them."},
};

const Topic plot_topic = {"Charts", SECTION_FILES, BUILTINS(builtins)};
