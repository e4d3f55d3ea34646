// The sentence under a drawing that says what the highlighted path is.
#pragma once

#include "runtime/formats/pictures/diagram.h"
#include "runtime/infer/paths.h"

void append_drawn_state_name(Text *out, const Machine *machine, const State *key);

bool add_route_caption(Context *context, Diagram *diagram, const Machine *machine, DiagramOptions options,
                       const Route *route);
