// What the tests of learners share.
#pragma once

#include "tests/unit/machines.h"

// A DPFA over two letters with three states, each of which has every arc.
Automaton *three_state_target(Context *context);

// The l2 distance over all words, or infinity after an error.
double distance_between(Context *context, const Machine *a, const Machine *b);

// The weight of all words, through the expansion. NaN after an error.
double mass_as_double(Context *context, const Machine *model);

// Runs the attempt with its first allocation failing, then its second, and so on until it succeeds. Each
// failure must be reported; the frame of the tests notices leaks.
void check_every_allocation(Context *context, Machine *(*attempt)(Context *context, const void *data),
                            const void *data);
