#include "runtime/formats/pictures/layout.h"

#include <stdlib.h>

#include "runtime/formats/pictures/dot.h"

static const double POINTS_AN_INCH = 72;

// A character and a line of 10-point LaTeX.
static const double COLUMN_WIDTH = 5.5, LINE_HEIGHT = 13;

void layout_clear(Layout *layout) {
    RELEASE_ALL(layout->states, layout->starts, layout->arrows, layout->points.items);
    *layout = (Layout){0};
}

static bool make_room(Context *context, const DiagramPanel *panel, Layout *layout) {
    layout->states = ALLOCATE(context, panel->states.count, Box);
    layout->starts = ALLOCATE(context, panel->states.count, Curve);
    layout->arrows = ALLOCATE(context, panel->arrows.count, Curve);
    return layout->states && layout->starts && layout->arrows;
}

// Graphviz's "plain" format, whose fields here have no blanks inside.
static Slice next_field(Slice *line) {
    Slice field = {"", 0};
    slice_next_field(line, &field);
    return field;
}

static Point next_point(Slice *line) {
    double x = strtod(next_field(line).text, NULL);
    return (Point){x * POINTS_AN_INCH, strtod(next_field(line).text, NULL) * POINTS_AN_INCH};
}

// The number in a name such as "s12" or "i12"; NO_INDEX unless it is one of the panel's states.
static uint32_t state_number(const DiagramPanel *panel, Slice name) {
    size_t number = 0;
    bool is_known =
        name.length > 1 && slice_to_count(slice_after(name, 1), &number) && number < panel->states.count;
    return is_known ? (uint32_t)number : NO_INDEX;
}

static int compare_arrows(const void *first, const void *second) {
    const DiagramArrow *a = first;
    const DiagramArrow *b = second;
    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->target, b->target);
}

static Curve *curve_between(const DiagramPanel *panel, Layout *layout, Slice tail, Slice head) {
    DiagramArrow wanted = {state_number(panel, tail), state_number(panel, head)};
    if (wanted.source == NO_INDEX || wanted.target == NO_INDEX)
        return NULL;
    if (tail.text[0] == 'i')
        return &layout->starts[wanted.target];
    const DiagramArrow *found =
        bsearch(&wanted, panel->arrows.items, panel->arrows.count, sizeof wanted, compare_arrows);
    return found ? &layout->arrows[found - panel->arrows.items] : NULL;
}

// "edge TAIL HEAD COUNT X Y ... [LABEL X Y] STYLE COLOUR"
static bool read_edge(Context *context, const DiagramPanel *panel, Layout *layout, Slice line) {
    Slice tail = next_field(&line);
    Curve *curve = curve_between(panel, layout, tail, next_field(&line));
    if (!curve || !slice_to_count(next_field(&line), &curve->count) || curve->count > line.length)
        return fail(context, "the layout that dot gave cannot be read");
    curve->first = layout->points.count;
    for (size_t i = 0; i < curve->count; i++)
        if (!vector_push(context, &layout->points, next_point(&line)))
            return false;
    next_field(&line);
    curve->label = next_point(&line);
    return true;
}

static bool read_statement(Context *context, const DiagramPanel *panel, Layout *layout, Slice line) {
    Slice keyword = next_field(&line);
    if (slice_is(keyword, "edge"))
        return read_edge(context, panel, layout, line);
    Slice name = next_field(&line);
    Point first = next_point(&line);
    if (slice_is(keyword, "graph"))
        layout->size = first;
    else if (slice_is(keyword, "node") && name.text[0] == 's' && state_number(panel, name) != NO_INDEX)
        layout->states[state_number(panel, name)] = (Box){first, next_point(&line)};
    return true;
}

// A long string goes on over several lines, with a backslash before each break.
static void join_continued_lines(Text *text) {
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        if (text->bytes[i] == '\\' && text->bytes[i + 1] == '\n')
            i++;
        else
            text->bytes[kept++] = text->bytes[i];
    }
    text_truncate(text, kept);
}

bool lay_out_by_graphviz(Context *context, const DiagramPanel *panel, Layout *layout) {
    SCOPED(Text) outline = {0};
    SCOPED(Text) plain = {0};
    if (!append_dot_outline(context, &outline, panel) || !make_room(context, panel, layout) ||
        !run_dot(context, "-Tplain", &outline, &plain))
        return false;
    join_continued_lines(&plain);
    for (const char *rest = text_string(&plain); *rest;)
        if (!read_statement(context, panel, layout, slice_take_line(&rest)))
            return false;
    return true;
}

static Point label_size(const Label *label) {
    return (Point){COLUMN_WIDTH * (double)label_width(label), LINE_HEIGHT * (double)label->count};
}

static Point towards(Point from, double angle, double distance) {
    return (Point){from.x + distance * cos(angle), from.y + distance * sin(angle)};
}

static Point state_size(const DiagramState *state) {
    Point name = label_size(&state->label);
    Point emissions = label_size(&state->emissions);
    if (state_shape(state) == SHAPE_BOX)
        return (Point){fmax(name.x, emissions.x) + 14, name.y + emissions.y + 18};
    double diameter = fmax(hypot(name.x, name.y) + 8, 30);
    return state_shape(state) == SHAPE_CIRCLE ? (Point){diameter, diameter}
                                              : (Point){name.x * M_SQRT2 + 8, name.y * M_SQRT2 + 12};
}

// The point that lies `beyond` the outline of a state, in a direction from its centre.
static Point outside(const DiagramPanel *panel, const Layout *layout, size_t state, double angle,
                     double beyond) {
    Box box = layout->states[state];
    double across = fabs(cos(angle)) / box.size.x;
    double up = fabs(sin(angle)) / box.size.y;
    bool is_box = state_shape(&panel->states.items[state]) == SHAPE_BOX;
    return towards(box.centre, angle, beyond + 0.5 / (is_box ? fmax(across, up) : hypot(across, up)));
}

static Point along(const Point *points, double t) {
    double shares[] = {(1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t),
                       t * t * t};
    Point point = {0};
    for (int i = 0; i < 4; i++)
        point = (Point){point.x + shares[i] * points[i].x, point.y + shares[i] * points[i].y};
    return point;
}

// The label goes beside the curve, in the direction of `side`. On a long one it keeps away from the middle,
// where the arrows across the ring meet.
static bool add_curve(Context *context, Layout *layout, Curve *curve, const Point *points, const Label *label,
                      double side) {
    bool is_long = hypot(points[3].x - points[0].x, points[3].y - points[0].y) > 110;
    Point middle = along(points, is_long ? 0.25 : 0.5);
    Point size = label_size(label);
    double clearance = 2 + (fabs(cos(side)) * size.x + fabs(sin(side)) * size.y) / 2;
    *curve = (Curve){layout->points.count, 4, towards(middle, side, clearance)};
    for (int i = 0; i < 4; i++)
        if (!vector_push(context, &layout->points, points[i]))
            return false;
    return keep_going(context);
}

// From the middle of the ring. State 0 is on the left, and the others follow clockwise.
static double bearing(const DiagramPanel *panel, size_t state) {
    return M_PI - 2 * M_PI * (double)state / (double)panel->states.count;
}

// A loop points away from the ring, and any other arrow bends to its left.
static bool add_ring_arrow(Context *context, const DiagramPanel *panel, Layout *layout, size_t index) {
    const DiagramArrow *arrow = &panel->arrows.items[index];
    Point from = layout->states[arrow->source].centre;
    Point to = layout->states[arrow->target].centre;
    bool is_loop = arrow->source == arrow->target;
    double heading = atan2(to.y - from.y, to.x - from.x);
    double side = is_loop ? bearing(panel, arrow->source) - 0.7 : heading + M_PI_2;
    double out = (is_loop ? side : heading) + 0.3;
    double in = (is_loop ? side : heading + M_PI) - 0.3;
    double pull = is_loop ? 28 : hypot(to.x - from.x, to.y - from.y) / 5;
    Point points[] = {
        outside(panel, layout, arrow->source, out, 0), outside(panel, layout, arrow->source, out, pull),
        outside(panel, layout, arrow->target, in, pull), outside(panel, layout, arrow->target, in, 0)};
    return add_curve(context, layout, &layout->arrows[index], points, &arrow->label, side);
}

static bool add_ring_start(Context *context, const DiagramPanel *panel, Layout *layout, size_t state) {
    double angle = bearing(panel, state) + 0.3;
    Point points[4];
    for (int i = 0; i < 4; i++)
        points[i] = outside(panel, layout, state, angle, 9 * (3 - i));
    return add_curve(context, layout, &layout->starts[state], points, &panel->states.items[state].start,
                     angle + M_PI_2);
}

bool lay_out_in_ring(Context *context, const DiagramPanel *panel, Layout *layout) {
    size_t count = panel->states.count;
    if (!make_room(context, panel, layout))
        return false;
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        layout->states[i].size = state_size(&panel->states.items[i]);
        widest = fmax(widest, layout->states[i].size.x);
    }
    double radius = count > 1 ? (widest + 75) / 2 / sin(M_PI / (double)count) : 0;
    double reach = widest / 2 + 60;
    layout->size = (Point){2 * (radius + reach), 2 * (count > 2 ? radius + reach : reach)};
    Point middle = {layout->size.x / 2, layout->size.y / 2};
    for (size_t i = 0; i < count; i++) {
        layout->states[i].centre = towards(middle, bearing(panel, i), radius);
        if (panel->states.items[i].is_start && !add_ring_start(context, panel, layout, i))
            return false;
    }
    for (size_t i = 0; i < panel->arrows.count; i++)
        if (!add_ring_arrow(context, panel, layout, i))
            return false;
    return true;
}
