#include "lang/builtins/draw.h"

#include "lang/builtins/picture_output.h"
#include "lang/builtins/script_output.h"
#include "lang/show/latex.h"
#include "runtime/formats/pictures/dot.h"

enum { DRAW_MACHINE, DRAW_PATH, DRAW_WORD, DRAW_STATES, DRAW_WHOLE, DRAW_FORMAT };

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
    bool written = append_latex(context, out, value);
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

static Value builtin_draw(Call *call) {
    const Value *arguments = call->arguments;
    const Machine *machine = arguments[DRAW_MACHINE].machine;
    const char *path = argument_text(call, DRAW_PATH, "-");
    Format format = FORMAT_UNKNOWN;
    SCOPED(Sample) *sample = is_given(call, DRAW_WORD) ? argument_sample_for(call, DRAW_WORD, machine) : NULL;
    if (context_failed(call->context) || !read_format(call, path, &format))
        return FAILED;
    Word word = sample ? sample_word(sample, 0) : (Word){0};
    DiagramOptions options = {USUAL_DRAWN_STATES, sample ? &word : NULL, sample ? sample->alphabet : NULL};
    if (is_given(call, DRAW_STATES) && arguments[DRAW_WHOLE].boolean)
        return FAIL(call->context, "states: and whole: true cannot both be given");
    if (is_given(call, DRAW_STATES) || arguments[DRAW_WHOLE].boolean)
        options.max_states =
            arguments[DRAW_WHOLE].boolean ? SIZE_MAX : (size_t)arguments[DRAW_STATES].integer;
    SCOPED(Diagram) diagram = {0};
    if (!make_diagram(call->context, machine, options, &diagram))
        return FAILED;
    Picture picture = {render, &diagram};
    bool has_place = is_given(call, DRAW_PATH) || is_given(call, DRAW_FORMAT);
    return (has_place ? write_picture(call, picture, format, path) : show_picture(call, picture)) ? NIL
                                                                                                  : FAILED;
}

static Value builtin_latex(Call *call) {
    SCOPED(Text) text = {0};
    bool is_document = call->arguments[1].boolean;
    text_append(&text, is_document ? LATEX_PREAMBLE "\\begin{document}\n" : "");
    if (!append_latex(call->context, &text, call->arguments[0]))
        return blame(call, 0);
    text_append(&text, is_document ? "\n\\end{document}\n" : "");
    return text_value(call->context, &text);
}

static const Builtin builtins[] = {
    {"draw",
     builtin_draw,
     {{"A", TAKES_MACHINE},
      {"path", TAKES_STRING, OPTIONAL},
      {"word", TAKES_WORD, OPTIONAL},
      {"states", TAKES_POSITIVE, OPTIONAL},
      {"whole", TAKES_BOOLEAN, "false"},
      {"format", TAKES_STRING, OPTIONAL}},
     "Draws an automaton, through Graphviz, to a .svg, .png, .pdf, .dot or .tex file. With no path the "
     "picture "
     "goes to the terminal, the desktop's viewer or a new file. `word:` highlights that word's best path. A "
     "large model is cut to its 25 likeliest states, or as many as `states:` says, unless `whole: true`. "
     "`format:` is \"svg\", \"png\", \"pdf\", \"dot\" or \"tikz\", whatever the path.",
     "A = pfa { start s;  s -a-> s : 1/3;  final s : 2/3 }\n"
     "draw(A, \"model.svg\", word: \"aa\")\n"
     "files(\"*.svg\")  #=> [\"model.svg\"]"},
    {"latex",
     builtin_latex,
     {{"x", TAKES_ANY}, {"document", TAKES_BOOLEAN, "false"}},
     "LaTeX for a number, a string, a list, a map, a table, a sample, an automaton (in TikZ) or a working, "
     "as a "
     "string to print or save. With `document: true` it is a whole document, preamble included.",
     "print(latex([1/3, \"50%\"]))  #=> {[}$\\frac{1}{3}$, 50\\%{]}"},
};

const Topic draw_topic = {"Drawings and LaTeX", SECTION_FILES, BUILTINS(builtins)};
