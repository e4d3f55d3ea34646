// Diagrams as TikZ.
#pragma once

#include "runtime/formats/pictures/diagram.h"

// A tikzpicture for each panel, shrunk if it is larger than a page, which needs no library of TikZ's.
// Graphviz lays them out if it can be run; otherwise the states stand in a ring, and a note says so.
bool append_tikz(Context *context, Text *out, const Diagram *diagram);
