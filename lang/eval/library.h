// The standard library: the built-ins that are written in the language, in stdlib/, and compiled in as text.
//
//     # general: Small helpers
//
//     ## The summary. Lines that are indented by four spaces are the example, which the tests run.
//     ##
//     ##     halve(3)  #=> 1.5
//     fn halve(x is number, times is count: 1) { x / 2^times }
//
// The first line of a file names a section of the manual and a title. Every function whose `fn` is in column
// 0 is known to all the files, and to scripts too unless its name starts with `_`. A constant, written
// `_NAME = ...`, is for its own file. A file is parsed when one of its functions is first needed, so that a
// start costs only the list of names.
//
// Errors and warnings point at the script's call. `_refuse(x, message, hint:)` points at the argument for the
// parameter x, and so does any built-in that refuses x. Scripts cannot change what a name means here.
//
// `x = f(x, …)` hands x over, so f changes it in place.
//
// What must be fast, or reaches into the runtime, is left to a built-in in C whose name starts with `_`. That
// trusts its caller to have checked the arguments. Under `explain`, it shows the working of the function that
// the script called.
#pragma once

#include "lang/eval/interpreter.h"

typedef struct {
    const char *path, *text;
    const char *names; // Of its functions, each with a zero byte after it, and then an empty one.
} LibraryFile;

// Written by stdlib/embed.sh. It ends with a file that has no path.
extern const LibraryFile library_files[];

#define FOR_EACH_LIBRARY_NAME(name, file)                                                                    \
    for (const char *(name) = (file)->names; *(name); (name) += strlen(name) + 1)

// Reads a function's definition if it has none yet. Whatever looks at its parameters must ask this first.
bool library_load(Interpreter *interpreter, Function *function);

// Calls one of the library's functions, with borrowed, unnamed arguments.
Value library_call(Interpreter *interpreter, const char *name, const Value *values, size_t count);
