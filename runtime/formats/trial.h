// A context for trying a reading of a file, where not fitting is no error and nothing is said to the user.
#pragma once

#include "runtime/base/context.h"

typedef struct {
    Context context;
    Context *parent;
} Trial;

static inline Trial trial_start(Context *parent) {
    return (Trial){context_silent(parent, parent->random), parent};
}

// Running out of memory or time says nothing about the file, so that error is passed on.
static inline void trial_end(Trial *trial) {
    if (trial->context.error.kind >= ERROR_LIMIT)
        context_adopt_error(trial->parent, &trial->context);
}

DEFINE_SCOPED_VALUE(Trial, trial_end)
