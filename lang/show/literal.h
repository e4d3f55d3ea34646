// The one writer of automaton literals, for print() and save().
#pragma once

#include "runtime/base/number_text.h"
#include "runtime/model/machine.h"

// With STYLE_FULL the text reads back as an equal machine, with its states and symbols in the same order. A
// product is its factors with `*` between them, and an n-gram model is expanded. There is no final newline.
// Time is linear in the arcs.
bool append_literal(Context *context, Text *out, const Machine *machine, NumberStyle style, bool is_saved);

// Whether it can be written as one without being expanded.
bool has_literal(const Machine *machine);

// Whether its literal fits on a screen.
bool is_small_machine(const Machine *machine);

// As in "<dpfa: 40 states, 1200 arcs, 39 symbols>".
void append_machine_summary(Text *out, const Machine *machine);
