// The command line.
#pragma once

#include "runtime/base/context.h"

typedef enum { ACTION_RUN, ACTION_JSON, ACTION_HELP, ACTION_VERSION, ACTION_REFERENCE } Action;

typedef struct {
    Action action;
    const char *code; // Of -e, or NULL.
    const char *path; // Of the script, or NULL.
    bool interactive, quiet;
    double timeout;   // In seconds; 0 for none.
    char **arguments; // For the script; ends with NULL.
} Options;

extern const char usage[];

// The limits and the seed go straight into the context, and so does the error for a wrong command line.
bool read_options(Context *context, Options *options, int count, char **words);
