// Diagrams in the language of Graphviz, and as the pictures that it makes of them.
#pragma once

#include "runtime/formats/format.h"
#include "runtime/formats/pictures/diagram.h"

// A DOT file ends with one of these, which tells a reader whether to trust its labels.
#define DOT_IS_EXACT "// The labels are exact."
#define DOT_IS_LOSSY "// The labels round a weight or do not spell a symbol."

typedef enum { SHAPE_CIRCLE, SHAPE_ELLIPSE, SHAPE_BOX } Shape;

Shape state_shape(const DiagramState *state);

// One panel, for its layout alone: each label is a stand-in, as large as the label is in 10-point LaTeX, and
// the arrows have no heads. State i is called "s" and i, and the tail of its start arrow "i" and i.
bool append_dot_outline(Context *context, Text *out, const DiagramPanel *panel);

// Runs dot, with an argument such as "-Tsvg".
bool run_dot(Context *context, const char *format_flag, const Text *source, Text *out);

// Appends the bytes of a file in any of the picture formats.
bool render_diagram(Context *context, const Diagram *diagram, Format format, Text *out);
