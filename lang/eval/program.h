// A piece of source that has been parsed, and its running. The interpreter owns every program, and keeps one
// after it has run only while a function or an error may still refer to it.
#pragma once

#include <sys/types.h>

#include "lang/eval/interpreter.h"
#include "lang/syntax/parse.h"

typedef struct {
    int from; // A slot of the frame that makes the function.
    int to;   // A slot of the function's own frame.
} Capture;

// What the resolver knows of a function's definition.
typedef struct Routine {
    const Program *program;
    const Node *definition;
    const char **parameter_names;
    int parameter_count; // They have the first slots.
    int slot_count;
    int own_slot;             // Where a local function finds itself, or -1.
    size_t rest;              // The parameter that gathers the remaining arguments, or SIZE_MAX.
    const Builtin *signature; // Its parameters as those of a built-in; NULL if it checks none.
    size_t capture_count;
    Capture captures[];
} Routine;

struct Program {
    Tree tree;
    Scope *scope;
    bool is_library;
    bool is_file;     // The name of its source is a path.
    bool is_finished; // It has run, or never will.
    dev_t device;     // With `inode`, which file it is.
    ino_t inode;
    int slot_count; // For the variables of comprehensions at the top level.
    VECTOR(Value) constants;
    VECTOR(Routine *) routines; // A NODE_FUNCTION's slot is its position here.
    Program *older;
};

// NULL after an error, whose place is then set.
Program *program_parse(Interpreter *interpreter, const char *name, const char *text, size_t length);
Program *program_read(Interpreter *interpreter, const char *path);

// Runs it, once, in the interpreter's scope, and gives the value of its last statement. With `echo`, the
// value of each expression at the top level goes to the console. The program must not be used afterwards.
Value program_run(Interpreter *interpreter, Program *program, bool echo);

// For a program that was parsed but is not to be run.
void program_abandon(Program *program);

static inline Place program_place(const Program *program, Span span) {
    return (Place){&program->tree.source, span};
}

// Appends the folder of the program's file; "." if it has none.
void program_append_folder(Text *out, const Program *program);

// Runs a file, found beside the importer's.
Value program_import(Interpreter *interpreter, const Program *importer, const char *path);

// For the interpreter: frees the programs that nothing refers to, and all of them.
void programs_sweep(Interpreter *interpreter);
void programs_free(Interpreter *interpreter);

// Gives a routine its signature, if it has a typed parameter or is one of the library's public functions.
bool routine_read_types(Interpreter *interpreter, Program *program, Routine *routine);

// Ties names to slots and globals, makes the constants, and refuses a misplaced break, continue or return.
bool program_resolve(Interpreter *interpreter, Program *program);
