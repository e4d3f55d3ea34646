// `explain`: the expression runs as usual, and what it calls writes a working. An algorithm in C reports to
// the narrators of lang/show/explain. The library writes its own, as the head of stdlib/working.pfa tells.
#pragma once

#include "lang/eval/frame.h"

Value evaluate_explained(Frame *frame, const Node *node);

// Runs a built-in while there is an observer.
Value run_explained(Call *call);

// After a call from the script while there is an observer, runs the library's `_explain_NAME`, if there is
// one, on the result and as many of the arguments as it takes. Takes over the result, and gives it back.
Value explain_call(Interpreter *interpreter, const char *name, Value owned, const Value *arguments,
                   size_t count);

// The same for an operator on machines, whether or not there is an observer. `right` may be FAILED.
Value explain_operator(Context *context, Operator operation, Value owned, Value left, Value right);
