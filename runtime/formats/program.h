// The one place that starts another program: found on the PATH, with no shell, and never in safe mode.
#pragma once

#include "runtime/formats/slice.h"

typedef struct {
    const char *const *arguments; // The program's name first, and NULL last.
    const char *package;          // The Debian package that has it.
    const char *otherwise;        // For the hint if it is missing: what works without it. May be NULL.
} Command;

// Whether it is installed and may be started.
bool can_run(const Context *context, const char *program);

// Feeds it the input and appends what it writes, in any amounts. If it fails, the error has what it said.
// Ctrl-C, a timeout or the memory limit kills it.
bool run_command(Context *context, Command command, Slice input, Text *output);

// Starts a program that may outlive this one, such as a viewer. It is false, with no error, if the program
// cannot be started or fails within a moment.
bool launch_program(Context *context, const char *const *arguments);
