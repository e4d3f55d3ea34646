// Copies of an automaton with one thing changed. Each is linear, and keeps the names of the states.
#pragma once

#include "runtime/model/builder.h"

// How builder_add_copy() changes what it copies. One that is all zeros changes nothing.
typedef struct {
    State offset;          // Added to every state.
    const State *states;   // Optional: the new number of each state, or NO_INDEX to leave it out.
    const Symbol *symbols; // Optional: the new number of each symbol, or NO_INDEX to leave its arcs out.
    bool without_starts, without_finals;
} Renumbering;

// Adds the automaton to the builder, with its weights converted to the builder's kind. Names are not copied.
bool builder_add_copy(Context *context, Builder *builder, const Automaton *automaton,
                      Renumbering renumbering);

// With WEIGHTS_NONE, the acceptor of all its arcs; from an acceptor, weights of 1.
Automaton *automaton_with_weights(Context *context, const Automaton *automaton, WeightKind weights);

// Over another alphabet, without the arcs for symbols that it lacks.
Automaton *automaton_over(Context *context, const Automaton *automaton, const Names *alphabet);

// For an automaton with no final state: every state stops with 1, so that a word gets its weight as a prefix.
Automaton *automaton_stopping_anywhere(Context *context, const Automaton *automaton);

// That if it is endless, and else the automaton itself.
Automaton *automaton_stopping(Context *context, const Automaton *automaton);

// As machine_expand(). But an endless product with a dead end expands to no PFA, so there the prefixes become
// words, as above.
Automaton *expand_keeping_words(Context *context, const Machine *machine);

// Expands two machines so, and puts them over the union of their alphabets.
bool expand_both(Context *context, const Machine *a, const Machine *b, Automaton **left, Automaton **right);

// Only the states that are kept, in the same order.
Automaton *automaton_restricted(Context *context, const Automaton *automaton, const bool *keep);
