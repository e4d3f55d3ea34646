#include "runtime/formats/pictures/tikz.h"

#include "runtime/formats/latex_text.h"
#include "runtime/formats/pictures/dot.h"
#include "runtime/formats/pictures/layout.h"
#include "runtime/formats/program.h"

#define LIT "orange!70!red!85!black"

// In points: the text of a page with margins of an inch, and a frame's distance from its panel.
static const double PAGE_WIDTH = 440;
static const double PAGE_HEIGHT = 600;
static const double FRAME_GAP = 6;

// Coordinates are in centimetres, whose numbers stay within TeX's range for a large layout.
static void append_point(Text *out, const char *before, Point point, double scale) {
    double unit = 2.54 / 72 * scale;
    text_printf(out, "%s(%.2f,%.2f)", before, point.x * unit, point.y * unit);
}

static void append_line(Text *out, const Line *line) {
    const char *weight = line->weight.text;
    text_append(out, line->is_lit ? "\\textcolor{" LIT "}{" : "");
    latex_append_text(out, line->text);
    if (*weight) {
        bool is_rounded = slice_starts_with(slice_of(weight), ROUNDED_MARK);
        text_printf(out, "%s$%s", *line->text ? " : " : "", is_rounded ? "{\\approx}" : "");
        latex_append_numeral(out, weight + (is_rounded ? strlen(ROUNDED_MARK) : 0), FRACTION_USUAL);
        text_append(out, "$");
    }
    text_append(out, line->is_lit ? "}" : "");
}

// The gap keeps fractions on neighbouring lines apart. A name is in bold.
static void append_lines(Text *out, const Label *label, bool is_named) {
    for (size_t i = 0; i < label->count; i++) {
        if (i > 0)
            text_append(out, strchr(label->items[i - 1].weight.text, '/') ? "\\\\[1.5pt]" : "\\\\");
        text_append(out, is_named && i == 0 ? "\\textbf{" : "");
        append_line(out, &label->items[i]);
        text_append(out, is_named && i == 0 ? "}" : "");
    }
}

static void append_node(Text *out, const char *opening, Point place, const Label *label, double scale) {
    append_point(out, opening, place, scale);
    text_append(out, " {");
    append_lines(out, label, false);
    text_append(out, "};\n");
}

// The outline is a path and not the node's shape, so that it meets the arrows whatever the document's font.
static void append_state(Text *out, const DiagramState *state, Box box, double scale) {
    double inset = state->is_final ? 1.2 : 0;
    Point half = {box.size.x / 2 - inset, box.size.y / 2 - inset};
    text_printf(out, "  \\draw[state%s%s%s", state->is_final ? ", final" : "",
                state->is_silent ? ", dashed" : "", state->is_lit ? ", lit, fill=orange!15" : "");
    if (state_shape(state) == SHAPE_BOX) {
        text_printf(out, ", rounded corners=%.1fpt] ", 5 * scale);
        append_point(out, "", (Point){box.centre.x - half.x, box.centre.y - half.y}, scale);
        append_point(out, " rectangle ", (Point){box.centre.x + half.x, box.centre.y + half.y}, scale);
    } else {
        append_point(out, "] ", box.centre, scale);
        text_printf(out, " ellipse (%.1fbp and %.1fbp)", half.x * scale, half.y * scale);
    }
    append_point(out, ";\n  \\node at ", box.centre, scale);
    text_append(out, " {");
    append_lines(out, &state->label, state->emissions.count > 0);
    text_append(out, state->emissions.count > 0 ? "\\\\[3pt]" : "");
    append_lines(out, &state->emissions, false);
    text_append(out, "};\n");
}

static void append_arrow(Text *out, const Layout *layout, Curve curve, const Label *label, bool is_lit,
                         double scale) {
    static const char *const joints[] = {" .. ", " .. controls ", " and "};
    if (curve.count % 3 != 1)
        return;
    text_printf(out, "  \\draw[->%s] ", is_lit ? ", lit" : "");
    for (size_t i = 0; i < curve.count; i++)
        append_point(out, i > 0 ? joints[i % 3] : "", layout->points.items[curve.first + i], scale);
    text_append(out, ";\n");
    if (label->count > 0)
        append_node(out, "  \\node at ", curve.label, label, scale);
}

static void append_frame(Text *out, const DiagramPanel *panel, Point size, double scale) {
    append_point(out, "  \\draw[black!30, rounded corners] ", (Point){-FRAME_GAP, -FRAME_GAP}, scale);
    append_point(out, " rectangle ", (Point){size.x + FRAME_GAP, size.y + FRAME_GAP}, scale);
    append_node(out, ";\n  \\node[above] at ", (Point){size.x / 2, size.y + FRAME_GAP}, &panel->title, scale);
}

static bool append_panel(Context *context, Text *out, const DiagramPanel *panel, const Layout *layout) {
    double scale =
        fmin(1, fmin(PAGE_WIDTH / (layout->size.x + 2 * FRAME_GAP), PAGE_HEIGHT / (layout->size.y + 1)));
    text_printf(out,
                "\\begin{tikzpicture}[>=stealth, semithick, baseline=(current bounding box.north),\n"
                "    every node/.style={align=center, font=\\fontsize{10}{12}\\selectfont, scale=%.3f},\n"
                "    state/.style={fill=blue!5}, final/.style={double, double distance=%.1fpt},\n"
                "    lit/.style={draw=" LIT ", very thick}]\n",
                fmax(scale, 0.01), 1.5 * scale);
    for (size_t i = 0; i < panel->states.count && keep_going(context); i++) {
        const DiagramState *state = &panel->states.items[i];
        append_state(out, state, layout->states[i], scale);
        append_arrow(out, layout, layout->starts[i], &state->start, state->starts_path, scale);
    }
    for (size_t i = 0; i < panel->arrows.count && keep_going(context); i++) {
        const DiagramArrow *arrow = &panel->arrows.items[i];
        append_arrow(out, layout, layout->arrows[i], &arrow->label, arrow->is_lit, scale);
    }
    if (panel->title.count > 0)
        append_frame(out, panel, layout->size, scale);
    text_append(out, "\\end{tikzpicture}\n");
    return !context_failed(context);
}

// Several panels, or one with a caption, go in a centred paragraph, where they wrap like words.
bool append_tikz(Context *context, Text *out, const Diagram *diagram) {
    bool has_graphviz = can_run(context, "dot");
    bool is_paragraph = diagram->panels.count > 1 || diagram->caption.count > 0;
    if (!has_graphviz)
        note(context, "the states stand in a ring, since a better layout needs the program dot, %s",
             context->limits.safe ? "which safe mode does not start" : "from the package graphviz");
    text_append(out, is_paragraph ? "\\begin{center}\n" : "");
    for (size_t i = 0; i < diagram->panels.count; i++) {
        SCOPED(Layout) layout = {0};
        if (!(has_graphviz ? lay_out_by_graphviz : lay_out_in_ring)(context, &diagram->panels.items[i],
                                                                    &layout) ||
            !append_panel(context, out, &diagram->panels.items[i], &layout))
            return false;
    }
    text_append(out, diagram->caption.count > 0 ? "\\par\\smallskip\n" : "");
    append_lines(out, &diagram->caption, false);
    text_append(out, diagram->caption.count > 0 ? "\n" : "");
    text_append(out, is_paragraph ? "\\end{center}\n" : "");
    return keep_going(context) && text_check(context, out);
}
