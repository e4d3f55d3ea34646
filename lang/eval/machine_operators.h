// Operators with an automaton or other machine on at least one side.
#pragma once

#include "lang/value/value.h"

// Both operands are borrowed; the result is owned, or FAILED with the error in the context. For
// OPERATOR_NEGATE, OPERATOR_PLUS and OPERATOR_COMPLEMENT the operand is `left`, and `right` is FAILED.
// OPERATOR_EQUAL comes only with two machines and gives a boolean; OPERATOR_UNEQUAL never comes. OPERATOR_IN
// comes when `right` is a machine. An operator with an object on either side goes to that object's type
// first. FAILED with no error says that the operator is not defined on such operands.
Value apply_machine_operator(Context *context, Operator operation, Value left, Value right);

// A regex is cut into characters unless it is given an alphabet, and then shares no symbol with a model of
// longer ones.
void warn_if_spelled_apart(Context *context, const Machine *model, const Machine *acceptor);

// False, with the error set, if just one of the two is a transducer.
bool check_same_tapes(Context *context, const char *operation, const Machine *a, const Machine *b);
