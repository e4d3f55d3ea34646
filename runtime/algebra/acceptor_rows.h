// Writes an acceptor whose arcs arrive in their final order: state by state, then by symbol and target, with
// no repeats. That needs no sorting and no second copy, and so takes a third of the builder's memory.
#pragma once

#include "runtime/model/automaton.h"

// One that is all zeros is empty.
typedef struct {
    IndexVector rows, symbols, targets;
    VECTOR(bool) is_final;
} AcceptorRows;

// Begins the next state. This checks the alarm, but not the state limit.
bool acceptor_rows_add_state(Context *context, AcceptorRows *rows, bool is_final);

// Adds an arc to the newest state. Its target may be added later.
static inline bool acceptor_rows_add_arc(Context *context, AcceptorRows *rows, Symbol symbol, State target) {
    return vector_push(context, &rows->symbols, symbol) && vector_push(context, &rows->targets, target);
}

// State 0 is the start, if there is one. The names are optional. Uses the rows up; they must still be
// cleared.
Automaton *acceptor_rows_finish(Context *context, AcceptorRows *rows, const Names *alphabet,
                                const Names *state_names);

void acceptor_rows_clear(AcceptorRows *rows);
DEFINE_SCOPED_VALUE(AcceptorRows, acceptor_rows_clear)
