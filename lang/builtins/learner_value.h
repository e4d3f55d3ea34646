// A learner as a value of the language. It prints like the call that made it.
//
//     static Machine *run_mdi(Context *context, const Sample *sample, const void *options) {
//         return learn_mdi(context, sample, options);
//     }
//
//     static Value builtin_mdi(Call *call) {
//         MdiOptions options = {.alpha = argument_double(call, 0, 0)};
//         return learner_value(call, run_mdi, &options, sizeof options);
//     }
#pragma once

#include "lang/value/builtin.h"
#include "runtime/learn/learner.h"

extern const ObjectType learner_type;

// The options are copied byte by byte, and may be NULL with a size of 0. The value keeps the arguments of
// the call alive, so the options may point into them, as to a model to start from.
Value learner_value(Call *call, LearnFunction learn, const void *options, size_t size);

// False, with the error set, unless the value is a learner, a class, a DFA or a product of DFAs.
bool check_learner(Context *context, Value value);

// What learn(D, learner) gives, for any value that check_learner() accepts.
Machine *apply_learner(Context *context, Value learner, const Sample *sample);

// Strings are read against the alphabet of the class, or of a machine that the learner was given.
Sample *read_sample_for_learner(Context *context, Value words, Value learner);

// The learner that its call would have made with one more argument, given by name.
Value learner_with_argument(Call *call, Value learner, const char *name, Value argument);
