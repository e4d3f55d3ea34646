// ε-removal. With E the matrix of the ε-transitions, each M_a becomes (1 - E)⁻¹·M_a and F becomes
// (1 - E)⁻¹·F (Mohri 2002). The states stay, so the arcs may be squared. ε-transitions that form no cycle
// cost only the arcs that they copy; a strongly connected set of them costs one linear system for each symbol
// and target by which it is left. Symbols are only copied, whatever they stand for.
#pragma once

#include "runtime/model/automaton.h"

// Exact on exact input. ε-cycles whose sum diverges are an error, unless no symbol or stop can follow them.
Automaton *automaton_remove_epsilon(Context *context, const Automaton *automaton);

// Makes a model of a weighted automaton with ε-transitions: its ε-free equivalent, which keeps it for
// machine_as_written(). Any other stays as it is. It takes over the reference, which may be NULL.
Automaton *automaton_keeping_epsilon(Context *context, Automaton *written);

// Applies an operation that treats ε as it does a symbol to the automaton as it was written.
Automaton *apply_as_written(Context *context, Automaton *(*operation)(Context *, const Automaton *),
                            const Automaton *automaton);

// As machine_convert(), which would leave the ε-transitions summed out.
Machine *convert_as_written(Context *context, const Machine *machine, bool exact);
