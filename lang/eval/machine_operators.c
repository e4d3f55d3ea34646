#include "lang/eval/machine_operators.h"

#include "lang/eval/operators.h"

Value apply_machine_operator(Context *context, Operator operation, Value left, Value right) {
    return refuse_operands(context, operation, left, right);
}
