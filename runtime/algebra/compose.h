// Composition, and what follows from it. An operand that is no transducer stands for the one that copies its
// words. Beside weights, an operand without any is first made deterministic over its pairs, so that one
// alignment of two words counts once.
#pragma once

#include "runtime/model/transducer.h"

typedef enum { KEEP_INPUT = TAPE_INPUT, KEEP_OUTPUT = TAPE_OUTPUT, KEEP_BOTH } KeptSides;

// A state of a composition. After the second has moved alone, the first may not until they have moved
// together. That filter leaves one path for each pair of paths (Allauzen, Riley and Schalkwyk 2009).
typedef struct {
    State first, second;
    uint32_t first_waits;
} ComposedState;

// What the first writes the second reads. Only the pairs of states that are reached are built, and `states`
// gets them in order. The result may have weighted ε-transitions.
Automaton *compose_reachable(Context *context, const Automaton *first, const Automaton *second,
                             KeptSides kept, KeyTable *states);

// The same, trimmed, and fit to be a value. A sum over ε-cycles that diverges is an error.
Automaton *automaton_compose(Context *context, const Automaton *first, const Automaton *second,
                             KeptSides kept);

// These two keep the states.
Automaton *transducer_invert(Context *context, const Automaton *transducer);
Automaton *transducer_project(Context *context, const Automaton *transducer, TapeSide side);

// The acceptor of one word.
Automaton *automaton_of_word(Context *context, const Names *alphabet, Word word);
