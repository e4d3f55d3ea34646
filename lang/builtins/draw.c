#include "lang/builtins/draw.h"

#include "lang/builtins/picture_output.h"
#include "lang/builtins/script_output.h"
#include "lang/eval/interpreter.h"
#include "lang/show/html.h"
#include "lang/show/latex.h"
#include "runtime/formats/latex_program.h"
#include "runtime/formats/pictures/dot.h"

enum { DRAW_MACHINE, DRAW_PATH, DRAW_FORMAT, DRAW_WORD, DRAW_STATES, DRAW_WHOLE, DRAW_AS_TEXT };

static bool render(Context *context, const void *diagram, Format format, Text *out) {
    return render_diagram(context, diagram, format, out);
}

bool append_saved_picture(Call *call, Text *out, Value value, Format format) {
    Context *context = call->context;
    if (value.type == VALUE_MACHINE) {
        SCOPED(Diagram) diagram = {0};
        // DOT is also read by programs, for which a part would be a wrong answer.
        DiagramOptions options = {format == FORMAT_DOT ? SIZE_MAX : USUAL_DRAWN_STATES};
        return make_diagram(context, value.machine, options, &diagram) &&
               render_diagram(context, &diagram, format, out);
    }
    if (format != FORMAT_TIKZ) {
        fail(context, "only an automaton can be saved as a picture, and this is %s", type_phrase(value).text);
        return hint(context, "plot(x, path:) makes a chart of a list, a map or a table");
    }
    bool written = append_latex(context, out, value, LOOK_READABLE);
    text_append_char(out, '\n');
    return written;
}

// With no path, a format that is asked for goes to the script's output.
static bool read_format(Call *call, const char *path, Format *format) {
    static const char *const choices[] = {"dot", "tikz", "svg", "png", "pdf", NULL};
    if (is_given(call, DRAW_FORMAT)) {
        int choice = argument_choice(call, DRAW_FORMAT, choices);
        *format = (Format)(FORMAT_DOT + choice);
        return choice >= 0;
    }
    *format = is_standard_output(path) ? FORMAT_DOT : format_of_path(path);
    if (is_picture_format(*format))
        return true;
    blame(call, DRAW_PATH);
    fail(call->context, "the name %s does not say what kind of picture to write",
         slice_brief(slice_of(path)).text);
    return hint(call->context, "end it in .svg, .png, .pdf, .dot or .tex; a word to highlight goes in word:");
}

static Value deliver(Call *call, Picture picture, Format format) {
    bool has_place = is_given(call, DRAW_PATH) || is_given(call, DRAW_FORMAT);
    return picture_result(
        call, has_place ? write_picture(call, picture, format, argument_text(call, DRAW_PATH, "-"))
                        : show_picture(call, picture));
}

static Value builtin_draw_machine(Call *call) {
    const Value *arguments = call->arguments;
    const Machine *machine = arguments[DRAW_MACHINE].machine;
    Format format = FORMAT_UNKNOWN;
    SCOPED(Sample) *sample = is_given(call, DRAW_WORD) ? argument_sample_for(call, DRAW_WORD, machine) : NULL;
    if (context_failed(call->context) || !read_format(call, argument_text(call, DRAW_PATH, "-"), &format))
        return FAILED;
    Word word = sample ? sample_word(sample, 0) : (Word){0};
    DiagramOptions options = {
        arguments[DRAW_WHOLE].boolean ? SIZE_MAX : argument_count(call, DRAW_STATES, USUAL_DRAWN_STATES),
        sample ? &word : NULL, sample ? sample->alphabet : NULL};
    SCOPED(Diagram) diagram = {0};
    SCOPED(Text) text = {0};
    if (!make_diagram(call->context, machine, options, &diagram))
        return FAILED;
    if (!arguments[DRAW_AS_TEXT].boolean)
        return deliver(call, (Picture){render, &diagram}, format);
    return render_diagram(call->context, &diagram, format, &text) ? text_value(call->context, &text) : FAILED;
}

// Its path and format are where those of a machine are.
enum { FIGURE_DOT, FIGURE_TIKZ = DRAW_FORMAT + 1, FIGURE_SVG };

static bool render_figure(Context *context, const void *data, Format format, Text *out) {
    const Value *arguments = data;
    bool is_converted = format == FORMAT_PNG || format == FORMAT_PDF;
    SCOPED(Text) source = {0};
    text_append(is_converted ? &source : out, arguments[format == FORMAT_SVG    ? FIGURE_SVG
                                                        : format == FORMAT_TIKZ ? FIGURE_TIKZ
                                                                                : FIGURE_DOT]
                                                  .string->text);
    return is_converted ? run_dot(context, format == FORMAT_PNG ? "-Tpng" : "-Tpdf", &source, out)
                        : text_check(context, out);
}

static Value builtin_draw_figure(Call *call) {
    Format format = FORMAT_UNKNOWN;
    return read_format(call, argument_text(call, DRAW_PATH, "-"), &format)
               ? deliver(call, (Picture){render_figure, call->arguments}, format)
               : FAILED;
}

static bool render_document(Context *context, const void *text, Format format, Text *out) {
    if (format == FORMAT_PDF)
        return compile_latex(context, text, out);
    text_append(out, text);
    return text_check(context, out);
}

static Value builtin_write_document(Call *call) {
    Picture document = {render_document, call->arguments[0].string->text};
    return picture_result(call,
                          write_picture(call, document, call->arguments[2].boolean ? FORMAT_PDF : FORMAT_TEXT,
                                        call->arguments[1].string->text));
}

static Value builtin_keeps_pictures(Call *call) {
    return boolean_value(call->interpreter->keeps_pictures);
}

static Value builtin_legible(Call *call) {
    SCOPED(Text) text = {0};
    append_legible_name(&text, call->arguments[0].string->text, argument_count(call, 1, 0));
    return text_value(call->context, &text);
}

static Value builtin_html(Call *call) {
    SCOPED(Text) text = {0};
    return append_whole_html(call->context, &text, call->arguments[0]) ? text_value(call->context, &text)
                                                                       : FAILED;
}

static Value builtin_latex(Call *call) {
    SCOPED(Text) text = {0};
    bool is_document = call->arguments[1].boolean;
    text_append(&text, is_document ? LATEX_PREAMBLE "\\begin{document}\n" : "");
    if (!append_latex(call->context, &text, call->arguments[0],
                      call->arguments[2].boolean ? LOOK_EXACT : LOOK_READABLE))
        return blame(call, 0);
    text_append(&text, is_document ? "\n\\end{document}\n" : "");
    return text_value(call->context, &text);
}

static const Builtin builtins[] = {
    {"_draw_machine",
     builtin_draw_machine,
     {{"A", TAKES_GRAPH},
      {"path", TAKES_STRING, OPTIONAL},
      {"format", TAKES_STRING, OPTIONAL},
      {"word", TAKES_WORD, OPTIONAL},
      {"states", TAKES_POSITIVE, OPTIONAL},
      {"whole", TAKES_BOOLEAN},
      {"as_text", TAKES_BOOLEAN, "false"}},
     "What draw does with a machine, or with `as_text` the text of that picture."},
    {"_draw_figure",
     builtin_draw_figure,
     {{"dot", TAKES_STRING},
      {"path", TAKES_STRING, OPTIONAL},
      {"format", TAKES_STRING, OPTIONAL},
      {"tikz", TAKES_STRING},
      {"svg", TAKES_STRING}},
     "Shows or writes a picture that is given in three languages."},
    {"_write_document",
     builtin_write_document,
     {{"text", TAKES_STRING}, {"path", TAKES_STRING}, {"compiled", TAKES_BOOLEAN, "false"}},
     "Writes the text, or the PDF that LaTeX makes of it."},
    {"_keeps_pictures",
     builtin_keeps_pictures,
     {{0}},
     "Whether the arguments of handout are being evaluated."},
    {"_legible",
     builtin_legible,
     {{"text", TAKES_STRING}, {"width", TAKES_POSITIVE, "80"}},
     "The text as a picture shows it, cut to that width."},
    {"_html", builtin_html, {{"x", TAKES_ANY}}, "The value as HTML, with no row left out."},
    {"latex",
     builtin_latex,
     {{"x", TAKES_ANY}, {"document", TAKES_BOOLEAN, "false"}, {"exact", TAKES_BOOLEAN, "false"}},
     "LaTeX for a number, a string, a list, a map, a table, a sample, an automaton (in TikZ) or a working, "
     "as a "
     "string to print or save. With `document: true` it is a whole document, preamble included. A long "
     "fraction is rounded and marked with ≈, unless `exact: true`.",
     "print(latex([1/3, \"50%\"]))  #=> {[}$\\frac{1}{3}$, 50\\%{]}"},
};

const Topic draw_topic = {"Drawings and LaTeX", SECTION_FILES, BUILTINS(builtins)};
