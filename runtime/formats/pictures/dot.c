#include "runtime/formats/pictures/dot.h"

#include "runtime/formats/pictures/tikz.h"
#include "runtime/formats/program.h"

#define LIT "#c2410c"
#define FONT "fontname=\"Helvetica\""
#define PEN "color=\"#263238\", " FONT

enum { MAX_WIDTH_IN_CIRCLE = 6 };

typedef struct {
    Context *context;
    Text *out;
    bool is_outline;
    size_t first_state; // The number of the panel's state 0 among all the panels.
    bool *is_lossy;     // Set if some line is.
} DotWriter;

static bool can_go_on(const DotWriter *writer) {
    return keep_going(writer->context) && text_check(writer->context, writer->out);
}

Shape state_shape(const DiagramState *state) {
    if (state->emissions.count > 0)
        return SHAPE_BOX;
    return label_width(&state->label) > MAX_WIDTH_IN_CIRCLE ? SHAPE_ELLIPSE : SHAPE_CIRCLE;
}

// Graphviz reads entities and backslashes in both kinds of label.
static void append_line(const DotWriter *writer, const Line *line, bool in_markup) {
    if (writer->is_outline) {
        text_append_repeated(writer->out, 'x', line_width(line));
        return;
    }
    *writer->is_lossy |= line->is_lossy;
    SCOPED(Text) text = {0};
    line_append(&text, line);
    writer->out->failed |= text.failed;
    for (const char *next = text_string(&text); *next; next++) {
        if (*next == '&')
            text_append(writer->out, "&amp;");
        else if (in_markup && strchr("<>\"]", *next))
            text_printf(writer->out, "&#%d;", *next);
        else if (*next == '\\' || *next == '"')
            text_printf(writer->out, "\\%c", *next);
        else
            text_append_char(writer->out, *next);
    }
}

static void append_markup_lines(const DotWriter *writer, const Label *label) {
    for (size_t i = 0; i < label->count && can_go_on(writer); i++) {
        bool is_lit = label->items[i].is_lit;
        text_printf(writer->out, "%s%s", i > 0 ? "<br/>" : "", is_lit ? "<font color=\"" LIT "\">" : "");
        append_line(writer, &label->items[i], true);
        text_append(writer->out, is_lit ? "</font>" : "");
    }
}

// Only a label that is lit in part needs markup. Blanks keep a padded label off its arrow.
static void append_label(const DotWriter *writer, const Label *label, const char *padding) {
    size_t lit = 0;
    for (size_t i = 0; i < label->count; i++)
        lit += label->items[i].is_lit && !writer->is_outline;
    if (lit > 0 && lit < label->count) {
        text_append(writer->out, "label=<");
        append_markup_lines(writer, label);
        text_append(writer->out, ">");
        return;
    }
    text_append(writer->out, "label=\"");
    for (size_t i = 0; i < label->count && can_go_on(writer); i++) {
        text_printf(writer->out, "%s%s", i > 0 ? "\\n" : "", writer->is_outline ? "" : padding);
        append_line(writer, &label->items[i], false);
        text_append(writer->out, writer->is_outline ? "" : padding);
    }
    text_append(writer->out, lit > 0 ? "\", fontcolor=\"" LIT "\"" : "\"");
}

static void append_arrow(const DotWriter *writer, char tail, size_t source, size_t target, const Label *label,
                         bool is_lit) {
    text_printf(writer->out, "  %c%zu -> s%zu [", tail, source, target);
    append_label(writer, label, " ");
    text_append(writer->out, is_lit ? ", color=\"" LIT "\", penwidth=2.4];\n" : "];\n");
}

static void append_emitter(const DotWriter *writer, const DiagramState *state) {
    if (writer->is_outline) {
        size_t name = label_width(&state->label);
        size_t emissions = label_width(&state->emissions);
        text_printf(writer->out, "label=\"x\", shape=box, width=%.2f, height=%.2f",
                    0.2 + 0.075 * (double)(name > emissions ? name : emissions),
                    0.45 + 0.17 * (double)state->emissions.count);
        return;
    }
    text_append(writer->out, "shape=box, style=\"rounded,filled\", margin=0.04, "
                             "label=<<table border=\"0\" cellpadding=\"4\" cellspacing=\"0\"><tr><td><b>");
    append_markup_lines(writer, &state->label);
    text_append(writer->out, "</b></td></tr><hr/><tr><td>");
    append_markup_lines(writer, &state->emissions);
    text_append(writer->out, "</td></tr></table>>");
}

static void append_state(const DotWriter *writer, const DiagramState *state, size_t number) {
    Text *out = writer->out;
    text_printf(out, "  s%zu [", number);
    if (state_shape(state) == SHAPE_BOX)
        append_emitter(writer, state);
    else
        append_label(writer, &state->label, "");
    if (state_shape(state) == SHAPE_ELLIPSE)
        text_append(out, ", shape=ellipse");
    else if (state->is_final && state_shape(state) == SHAPE_CIRCLE)
        text_append(out, ", shape=doublecircle");
    text_append(out, state->is_final && state_shape(state) != SHAPE_CIRCLE ? ", peripheries=2" : "");
    text_append(out, state->is_silent ? ", style=\"filled,dashed\"" : "");
    text_append(out, state->is_lit ? ", color=\"" LIT "\", fillcolor=\"#ffedd5\", penwidth=2];\n" : "];\n");
    if (!state->is_start)
        return;
    text_printf(out, "  i%zu [label=\"\", shape=none, style=\"\", width=0, height=0];\n", number);
    append_arrow(writer, 'i', number, number, &state->start, state->starts_path);
}

static void append_panel(const DotWriter *writer, const DiagramPanel *panel) {
    // States with a stopping weight are larger, and the others should not look lesser.
    bool has_weights = false;
    for (size_t i = 0; i < panel->states.count; i++)
        has_weights |= panel->states.items[i].label.count > 1;
    double diameter = (has_weights ? 0.68 : 0.5) * (writer->is_outline ? 0.75 : 1);
    text_printf(writer->out, "  node [width=%.2f, height=%.2f];\n", diameter, diameter);
    // Graphviz ranks from the first node that it meets, so the starts come first.
    for (int starts = 1; starts >= 0; starts--)
        for (size_t i = 0; i < panel->states.count && can_go_on(writer); i++)
            if (panel->states.items[i].is_start == starts)
                append_state(writer, &panel->states.items[i], writer->first_state + i);
    for (size_t i = 0; i < panel->arrows.count && can_go_on(writer); i++) {
        const DiagramArrow *arrow = &panel->arrows.items[i];
        append_arrow(writer, 's', writer->first_state + arrow->source, writer->first_state + arrow->target,
                     &arrow->label, arrow->is_lit);
    }
}

// Unseen arrows from every state of a panel to the starts of the next put that one to the right. Graphviz's
// own packing would do too, but it loses the labels of arrows inside clusters.
static void append_spacer(const DotWriter *writer, const DiagramPanel *left, const DiagramPanel *right) {
    size_t gap = writer->first_state;
    text_printf(writer->out, "  gap%zu [label=\"\", style=invis, width=0, height=0];\n", gap);
    for (size_t i = 0; i < left->states.count; i++)
        text_printf(writer->out, "  s%zu -> gap%zu [style=invis, weight=%d];\n", gap - left->states.count + i,
                    gap, i + 1 == left->states.count);
    for (size_t i = 0; i < right->states.count; i++)
        if (right->states.items[i].is_start)
            text_printf(writer->out, "  gap%zu -> i%zu [style=invis];\n", gap, gap + i);
}

// Rows are stacked upwards, so the last is written first.
static void append_factors(DotWriter writer, const Diagram *diagram) {
    const DiagramPanel *panels = diagram->panels.items;
    size_t count = diagram->panels.count;
    size_t across = count == 4 ? 2 : 3;
    for (size_t i = 0; i < count; i++)
        writer.first_state += panels[i].states.count;
    for (size_t i = count; i-- > 0;) {
        writer.first_state -= panels[i].states.count;
        text_printf(writer.out, "  subgraph cluster_%zu {\n  graph [", i);
        append_label(&writer, &panels[i].title, "");
        text_append(writer.out, ", labelloc=t, style=rounded, color=\"#b0bec5\"];\n");
        append_panel(&writer, &panels[i]);
        text_append(writer.out, "  }\n");
    }
    for (size_t i = 1; i < count; i++) {
        writer.first_state += panels[i - 1].states.count;
        if (i % across > 0)
            append_spacer(&writer, &panels[i - 1], &panels[i]);
    }
}

static bool append_dot(Context *context, Text *out, const Diagram *diagram) {
    DotWriter writer = {context, out};
    const DiagramPanel *first = &diagram->panels.items[0];
    text_printf(out,
                "digraph automaton {\n"
                "  graph [rankdir=LR, pad=0.15, nodesep=0.3, ranksep=%s, " FONT "];\n"
                "  node [shape=circle, style=filled, fillcolor=\"#eef4fb\", margin=0.02, " PEN "];\n"
                "  edge [arrowsize=0.8, fontsize=13, " PEN "];\n",
                first->title.count > 0 ? "0.15" : "0.3");
    if (diagram->is_chain || diagram->is_unnormalized)
        text_printf(out, "  graph [comment=\"%s%s\"];\n", diagram->is_unnormalized ? "unnormalized " : "",
                    diagram->is_chain ? "chain" : "hmm");
    text_append(out, diagram->is_transducer ? "  graph [comment=\"fst\"];\n" : "");
    writer.is_lossy = &(bool){false};
    if (first->title.count > 0)
        append_factors(writer, diagram);
    else
        append_panel(&writer, first);
    if (diagram->caption.count > 0) {
        text_append(out, "  graph [labelloc=b, label=<<table border=\"0\" cellpadding=\"8\"><tr><td>");
        append_markup_lines(&writer, &diagram->caption);
        text_append(out, "</td></tr></table>>];\n");
    }
    text_printf(out, "%s\n}\n", *writer.is_lossy ? DOT_IS_LOSSY : DOT_IS_EXACT);
    return can_go_on(&writer) && !context_failed(context);
}

bool append_dot_outline(Context *context, Text *out, const DiagramPanel *panel) {
    DotWriter writer = {context, out, true};
    text_append(out, "digraph outline {\n"
                     "  graph [rankdir=LR, nodesep=0.25, ranksep=0.3];\n"
                     "  node [shape=circle, margin=0.02, fontname=\"Times\", fontsize=11];\n"
                     "  edge [dir=none, fontname=\"Times\", fontsize=12];\n");
    append_panel(&writer, panel);
    text_append(out, "}\n");
    return can_go_on(&writer) && !context_failed(context);
}

// A PNG has two pixels a point, for projectors, up to 6,000 a side.
bool run_dot(Context *context, const char *format_flag, const Text *source, Text *out) {
    const char *arguments[] = {"dot", format_flag, "-Gdpi=144", "-Gsize=41,41", NULL};
    if (strcmp(format_flag, "-Tpng") != 0)
        arguments[2] = NULL;
    Command command = {arguments, "graphviz", "a .dot or .tex file needs no program"};
    return run_command(context, command, slice_of_text(source), out);
}

bool render_diagram(Context *context, const Diagram *diagram, Format format, Text *out) {
    if (format == FORMAT_TIKZ)
        return append_tikz(context, out, diagram);
    if (format == FORMAT_DOT)
        return append_dot(context, out, diagram);
    SCOPED(Text) source = {0};
    SCOPED(Text) flag = {0};
    text_printf(&flag, "-T%s", format_names[format]);
    return text_check(context, &flag) && append_dot(context, &source, diagram) &&
           run_dot(context, flag.bytes, &source, out);
}
