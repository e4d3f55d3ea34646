// A class of models, such as sl(2) * sp(2), as a value of the language.
#pragma once

#include "lang/value/builtin.h"
#include "runtime/learn/classes/class.h"

extern const ObjectType class_type;

// Takes the class over, and gives FAILED for NULL.
Value class_value(Context *context, ModelClass *owned);

// The class of a value that is one, or of a DFA or a product of DFAs; NULL after an error.
ModelClass *read_class(Context *context, Value value);

// Strings are read against the symbols that the class brings itself, if it has any.
Sample *read_sample_for_class(Context *context, Value words, const ModelClass *model_class);
