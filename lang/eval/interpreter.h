// The state of a running script: its scopes and programs, where it has got to, and where its output goes.
#pragma once

#include "lang/eval/headroom.h"
#include "lang/eval/scope.h"
#include "lang/syntax/diagnostic.h"
#include "lang/value/builtin.h"

typedef struct Program Program;

// The front end's side of the interpreter. A built-in such as try() swaps in its own for a while.
typedef struct {
    bool (*write)(void *data, Context *context, const char *text, size_t length);
    // Shows the value of an expression at the top level, which is never nil.
    bool (*echo)(void *data, Context *context, Value value);
    void *output_data;
    void (*report)(void *data, MessageKind kind, Place place, const char *text);
    void *report_data;
} Console;

// Imports count as calls. A recursion that uses up the C stack is refused sooner.
enum { MAX_CALL_DEPTH = 20000, TRACED_CALLS = 3 };

// Where the error in the context arose, outside the standard library, and the innermost calls that led there.
typedef struct {
    Place place;
    Place callers[TRACED_CALLS];
    size_t caller_count;
    bool unfinished; // It is a syntax error that more lines could mend.
} Trace;

struct Interpreter {
    Context *context;
    Console console;
    const Topic *const *topics; // Ends with NULL.
    Scope *library;             // The built-ins and the standard library.
    Scope *scope;               // The one that new programs run in.
    Scope *newest_scope;
    Program *programs; // Newest first.

    Place place; // Of the call or operator that is running, for its warnings.
    Trace trace;
    int call_depth;
    uintptr_t stack_floor; // A call is refused once the C stack has grown down to here.
    bool is_running;
    bool in_library;       // The innermost function is the standard library's.
    uint64_t last_message; // The hash of what it last said in this call.
    const Function *handout;
    bool keeps_pictures; // Within the arguments of that, where draw and plot give values.
    int run_depth;       // How many calls of run() are under way.
    Headroom headroom;

    // Set by a front end whose client has functions of its own. It calls one with a list of arguments.
    Value (*call_back)(void *client, Value function, Value arguments);
    void *client;

    bool exiting; // exit() was called: the error in the context only unwinds the stack.
    int exit_status;
};

// Sets up the built-ins and the names of the standard library. It takes over the context's listener. Clear
// the interpreter afterwards, whatever the result.
bool interpreter_start(Interpreter *interpreter, Context *context, Console console,
                       const Topic *const *topics);
void interpreter_clear(Interpreter *interpreter);

// A scope with no variables. It lasts as long as the interpreter, since functions made in it may.
Scope *interpreter_new_scope(Interpreter *interpreter);

// Makes a value known in every scope, as the built-ins are.
bool interpreter_provide(Interpreter *interpreter, const char *name, Value owned);

// Writes to the script's standard output.
bool interpreter_print(Interpreter *interpreter, const Text *text);

// Sets the place of the error in the context, unless it has one. Returns FAILED.
Value interpreter_locate_error(Interpreter *interpreter, Place place);

// The error in the context as the user sees it, with its place, its hint and the calls that led to it.
void interpreter_append_error(const Interpreter *interpreter, Text *out, bool colour);
void interpreter_clear_error(Interpreter *interpreter);

// Calls a function value with borrowed, unnamed arguments.
Value call_function(Interpreter *interpreter, Value function, const Value *values, size_t count);

// What cached(f) gives.
Value cached_function(Interpreter *interpreter, Value original);

// The types and defaults of a function's parameters; NULL if it checks none.
const Builtin *function_signature(const Function *function);

// The name of a function's parameter; NULL past the last.
const char *function_parameter(const Function *function, int index);

// As in "power(x, n: 2)".
void append_function_signature(Text *out, const Function *function);
