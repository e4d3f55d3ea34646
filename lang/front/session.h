// An interpreter joined to standard output, standard error, Ctrl-C and the time limit.
#pragma once

#include "lang/eval/program.h"
#include "lang/front/options.h"
#include "lang/show/show.h"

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
    bool has_told_of_rounding;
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

// Makes the value `ans`.
bool session_keep_answer(Session *session, Value value);

// A warning or a note as the user sees it. False if it is held back: under --quiet, or if its place has
// warned too often since session_forget_warnings().
bool session_describe(Session *session, Text *out, MessageKind kind, Place place, const char *message,
                      bool colour);
void session_forget_warnings(Session *session);

// A value for someone who is watching: cut short if it is long, and a fraction with its decimal. The text
// must be empty.
bool append_shortened(Context *context, Text *text, Value value, ShowStyle style, bool colour);

// Whether a stream is a terminal that wants colour.
bool wants_colour(int descriptor);
