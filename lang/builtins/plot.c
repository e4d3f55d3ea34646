// What the charts of stdlib/ need of the system: gnuplot, the terminal, and a place to go.
#include <ctype.h>
#include <unistd.h>

#include "lang/builtins/picture_output.h"
#include "lang/builtins/script_output.h"
#include "lang/eval/interpreter.h"
#include "lang/show/wrap.h"
#include "runtime/base/system.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/pictures/legible.h"
#include "runtime/formats/program.h"

enum { CHART_SOURCE, CHART_PATH };

// -d leaves the user's own settings unread. gnuplot reads its standard input a byte at a time, unless it is
// given that as a file, which is ten times as fast.
static bool run_gnuplot(Context *context, const String *script, Text *out) {
    Command command = {(const char *[]){"gnuplot", "-d", standard_input_path(), NULL}, "gnuplot-nox",
                       "bars and heat maps as text need no program"};
    return run_command(context, command, (Slice){script->text, script->length}, out);
}

static bool render(Context *context, const void *data, Format format, Text *out) {
    const Call *call = data;
    SCOPED(Value) name = string_value(context, format_names[format]);
    SCOPED(Value)
    source =
        is_failed(name) ? FAILED : call_function(call->interpreter, call->arguments[CHART_SOURCE], &name, 1);
    if (is_failed(source) || format != FORMAT_TEXT)
        return !is_failed(source) && run_gnuplot(context, source.string, out);
    text_append_bytes(out, source.string->text, source.string->length);
    return text_check(context, out);
}

static Value builtin_draw_chart(Call *call) {
    const char *path = argument_text(call, CHART_PATH, "-");
    bool is_plain = is_standard_output(path) || slice_is_like(path_extension(path), ".txt");
    Format format = is_plain ? FORMAT_TEXT : format_of_path(path);
    if (!is_plain && format != FORMAT_SVG && format != FORMAT_PNG && format != FORMAT_PDF) {
        blame(call, CHART_PATH);
        fail(call->context, "the name %s is not that of a file that a chart can go in",
             slice_brief(slice_of(path)).text);
        return HINT(call->context, "end it in .svg, .png, .pdf or .txt; LaTeX can include a PDF");
    }
    Picture picture = {render, call};
    if (!is_given(call, CHART_PATH) && has_picture_receiver() && !call->context->limits.safe)
        return picture_result(call, show_picture(call, picture));
    return picture_result(call, write_picture(call, picture, format, path));
}

static Value builtin_gnuplot(Call *call) {
    SCOPED(Text) drawn = {0};
    if (!run_gnuplot(call->context, call->arguments[0].string, &drawn))
        return FAILED;
    text_truncate(&drawn, unicode_valid_length(text_string(&drawn), drawn.length));
    return text_value(call->context, &drawn);
}

// gnuplot runs what is in back quotes even inside a string, so all punctuation goes in as octal escapes.
// Version 5 takes four digits for one that starts with 0, so before a digit the string ends and another is
// joined to it. Its SVG terminal passes "&#x" and "]]>" on as markup, which a word joiner prevents.
static Value builtin_gnuplot_string(Call *call) {
    SCOPED(Text) out = {0};
    text_append_char(&out, '"');
    for (const char *next = call->arguments[0].string->text; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (byte >= 128 || isalnum(byte) || byte == ' ')
            text_append_char(&out, *next);
        else
            text_printf(&out, isdigit((unsigned char)next[1]) ? "\\%03o\".\"" : "\\%03o", byte);
        if (call->arguments[1].boolean && (strncmp(next, "&#x", 3) == 0 || strncmp(next, "]>", 2) == 0))
            text_append(&out, "\u2060");
    }
    text_append_char(&out, '"');
    return text_value(call->context, &out);
}

static Value builtin_lacks_gnuplot(Call *call) {
    return boolean_value((call->arguments[0].boolean || has_picture_receiver()) &&
                         !call->context->limits.safe && !can_run(call->context, "gnuplot"));
}

static Value builtin_width(Call *call) {
    const String *text = is_given(call, 0) ? call->arguments[0].string : NULL;
    return integer_value(
        (int64_t)(text ? unicode_width(text->text, text->length) : terminal_columns(STDOUT_FILENO)));
}

static Value builtin_legible_number(Call *call) {
    return string_value(call->context, legible_number(value_number(call->arguments[0])).text);
}

static const Builtin builtins[] = {
    {"_draw_chart",
     builtin_draw_chart,
     {{"source", TAKES_FUNCTION}, {"path", TAKES_STRING, OPTIONAL}},
     "Shows or writes a chart. source(format) gives its text, or for a picture the script for gnuplot."},
    {"_gnuplot", builtin_gnuplot, {{"script", TAKES_STRING}}, "The text that gnuplot writes."},
    {"_gnuplot_string",
     builtin_gnuplot_string,
     {{"text", TAKES_STRING}, {"is_for_svg", TAKES_BOOLEAN}},
     "The text as a string that gnuplot takes as it is."},
    {"_lacks_gnuplot",
     builtin_lacks_gnuplot,
     {{"is_saved", TAKES_BOOLEAN}},
     "Whether a chart is to be a picture, in a file or a front end, and there is no gnuplot to draw it."},
    {"_width",
     builtin_width,
     {{"text", TAKES_STRING, OPTIONAL}},
     "The columns that a text takes, or else those of the terminal; 0 if there is none."},
    {"_legible_number", builtin_legible_number, {{"x", TAKES_NUMBER}}, "The number as a picture shows it."},
};

const Topic plot_topic = {"Charts", SECTION_FILES, BUILTINS(builtins)};
