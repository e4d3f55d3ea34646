// `explain e` evaluates e with an observer in the context, which writes the working as the algorithms run.
#pragma once

#include "lang/eval/frame.h"

Evaluator evaluate_explained;

// Runs a built-in while there is an observer, with the one that belongs to it.
Value run_explained(Call *call);
