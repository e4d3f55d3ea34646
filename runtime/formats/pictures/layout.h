// Where the parts of a panel go, in points, with the origin at the lower left.
#pragma once

#include "runtime/formats/pictures/diagram.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    Point centre, size;
} Box;

// Cubic Bézier curves end to end: a point, and then three more for each.
typedef struct {
    size_t first, count; // In the layout's points.
    Point label;
} Curve;

typedef struct {
    Point size;
    Box *states;
    Curve *starts; // One for each state, with no points unless it is a start.
    Curve *arrows;
    VECTOR(Point) points;
} Layout;

bool lay_out_by_graphviz(Context *context, const DiagramPanel *panel, Layout *layout);

// For want of Graphviz. Labels may collide once there are more than a few states.
bool lay_out_in_ring(Context *context, const DiagramPanel *panel, Layout *layout);

void layout_clear(Layout *layout);
DEFINE_SCOPED_VALUE(Layout, layout_clear)
