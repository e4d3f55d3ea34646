// A cheap first step before linear algebra, which is cubic: merging the states that are plainly alike. It
// settles most comparisons of a model with a renumbered copy, or of a mixture with its parts in another
// order.
#pragma once

#include "runtime/model/automaton.h"

// An equal, trimmed model. States merge if they stop with the same weight and have the same arcs, weight for
// weight, into states that merge. If a few dozen passes over the arcs do not settle that, none merge.
Automaton *automaton_lump(Context *context, const Automaton *model);
