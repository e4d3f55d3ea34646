// An interpreter joined to standard output, standard error, Ctrl-C and the time limit.
#pragma once

#include "lang/eval/program.h"
#include "lang/front/options.h"

enum { COUNTED_PLACES = 64 };

// How often a place has warned, so that a loop cannot flood the screen.
typedef struct {
    Place place;
    size_t count;
} Repeats;

typedef struct {
    Interpreter interpreter;
    Context *context;
    const Options *options;
    bool at_prompt; // The REPL is running: values are shortened, and kept as `ans`.
    Repeats repeats[COUNTED_PLACES];
} Session;

// Clear the interpreter afterwards, whatever the result.
bool session_start(Session *session, Context *context, const Options *options);

// Starts the time limit, which ends with the next session_run().
void session_start_timer(const Session *session);

// Runs a program and reports any error; a NULL program has failed to parse.
bool session_run(Session *session, Program *program);

// Flushes standard output and reports any error. False if there was one.
bool session_finish(Session *session);

// Writes the error in the context to standard error, and clears it.
void session_report_error(Session *session);

// Whether a stream is a terminal that wants colour.
bool wants_colour(int descriptor);
