// Running someone else's script, for grading. It runs in this process, so that its automata and functions
// can be handed over as they are, with its own console, limits, standard input and random stream.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lang/eval/program.h"
#include "lang/eval/timer.h"
#include "lang/show/show.h"
#include "runtime/base/unicode.h"

enum { MAX_OUTPUT = 1 << 20, MAX_WARNINGS = 100, MAX_NESTED_RUNS = 4, MAX_KEPT_AFTER_LIMIT = 16 << 20 };

typedef struct {
    Interpreter *interpreter;
    double seconds;
    Text output, error;
    Value warnings;
    bool met_limit;
} Run;

DEFINE_CLEANUP(Run, run) {
    text_clear(&run->output);
    text_clear(&run->error);
    value_release(run->warnings);
}

// The room for all of it is there from the start, so that a script which fills the memory loses no output.
static bool keep_output(void *data, Context *context, const char *text, size_t length) {
    Text *output = &((Run *)data)->output;
    size_t room = MAX_OUTPUT - output->length;
    text_append_bytes(output, text, length <= room ? length : unicode_valid_length(text, room));
    return length <= room || fail_limit(context, "the script printed more than %d MB", MAX_OUTPUT >> 20);
}

static bool keep_value(void *data, Context *context, Value value) {
    SCOPED(Text) text = {0};
    if (!show_value(context, &text, value, SHOW_ECHOED))
        return false;
    text_append_char(&text, '\n');
    return text_check(context, &text) && keep_output(data, context, text.bytes, text.length);
}

// A warning for which the script has left no memory is dropped.
static void keep_warning(void *data, MessageKind kind, Place place, const char *text) {
    (void)place;
    Run *run = data;
    if (kind != MESSAGE_WARNING || run->warnings.list->count >= MAX_WARNINGS)
        return;
    SCOPED(Value) warning = string_value(NULL, text);
    if (!is_failed(warning))
        list_extend(NULL, &run->warnings, &warning, 1);
}

// What the caller gets back afterwards.
typedef struct {
    Console console;
    Scope *scope;
    Limits limits;
    Random random;
    const Observer *observer;
    size_t memory_limit;
    int input; // A copy of standard input, or -1 if that was closed.
} Outside;

static bool hide_input(Context *context, int *copy) {
    *copy = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (*copy < 0 && errno == EBADF)
        return true;
    int empty = *copy < 0 ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (empty < 0) {
        fail(context, "cannot set standard input aside: %s", strerror(errno));
        if (*copy >= 0)
            close(*copy);
        return false;
    }
    dup2(empty, STDIN_FILENO);
    close(empty);
    return true;
}

static bool enter(Run *run, Scope *scope, Outside *outside) {
    Interpreter *interpreter = run->interpreter;
    Context *context = interpreter->context;
    *outside = (Outside){interpreter->console, interpreter->scope, context->limits,
                         context->random,      context->observer,  memory_limit()};
    if (!hide_input(context, &outside->input))
        return false;
    interpreter->console = (Console){keep_output, keep_value, run, keep_warning, run};
    interpreter->scope = scope;
    context->limits.safe = true;
    context->random = random_stream(0, 0);
    context->observer = NULL;
    if (memory_in_use() < memory_limit())
        memory_set_limit(memory_in_use() + (memory_limit() - memory_in_use()) / 2);
    return true;
}

static void leave(Interpreter *interpreter, const Outside *outside) {
    Context *context = interpreter->context;
    interpreter->console = outside->console;
    interpreter->scope = outside->scope;
    context->limits = outside->limits;
    context->random = outside->random;
    context->observer = outside->observer;
    memory_set_limit(outside->memory_limit);
    if (outside->input >= 0) {
        dup2(outside->input, STDIN_FILENO);
        close(outside->input);
    }
}

static void describe_error(Run *run) {
    const Error *error = &run->interpreter->context->error;
    if (run->interpreter->trace.place.source) {
        place_append(&run->error, run->interpreter->trace.place);
        text_append(&run->error, ": ");
    }
    if (error->kind == ERROR_TIMEOUT)
        text_printf(&run->error, "the time limit of %g s ran out", run->seconds);
    else
        text_printf(&run->error, "%s%s%s", error->message, error->hint[0] ? "; hint: " : "", error->hint);
}

// Ctrl-C and an outer time limit are still raised by now, and are the only errors that go on to the caller.
static bool take_error(Run *run) {
    Interpreter *interpreter = run->interpreter;
    Context *context = interpreter->context;
    bool left_cleanly = interpreter->exiting && interpreter->exit_status == 0;
    if (context_failed(context) && !left_cleanly)
        describe_error(run);
    run->met_limit = context->error.kind == ERROR_LIMIT || context->error.kind == ERROR_TIMEOUT;
    interpreter->exiting = false;
    interpreter->exit_status = 0;
    interpreter_clear_error(interpreter);
    return keep_going(context) && text_check(context, &run->error);
}

static Value evaluate_subject(Interpreter *interpreter, Value subject) {
    if (subject.type == VALUE_FUNCTION)
        return call_function(interpreter, subject, NULL, 0);
    Program *program = program_read(interpreter, subject.string->text);
    return program ? program_run(interpreter, program, true) : FAILED;
}

// The subject's value, or nil if it failed. FAILED is for what must stop the caller too.
static Value run_confined(Run *run, Scope *scope, Value subject) {
    Outside outside;
    if (!enter(run, scope, &outside))
        return FAILED;
    InnerTimer timer = inner_timer_start(run->seconds);
    run->interpreter->run_depth++;
    SCOPED(Value) value = evaluate_subject(run->interpreter, subject);
    run->interpreter->run_depth--;
    inner_timer_stop(&timer);
    leave(run->interpreter, &outside);
    if (!take_error(run))
        return FAILED;
    return is_failed(value) ? NIL : value_take(&value);
}

// The caller's arguments are none of the script's business.
static Scope *fresh_scope(Interpreter *interpreter) {
    Scope *scope = interpreter_new_scope(interpreter);
    Global *arguments = scope ? scope_global(interpreter->context, scope, "args") : NULL;
    if (!arguments)
        return NULL;
    value_replace(&arguments->provided, list_value(interpreter->context));
    return is_failed(arguments->provided) ? NULL : scope;
}

static bool has_functions(const Interpreter *interpreter, const Scope *scope) {
    for (const Program *program = interpreter->programs; program; program = program->older)
        if (program->scope == scope && program->routines.count > 0)
            return true;
    return false;
}

static void forget_variables(Scope *scope) {
    for (size_t i = 0; i < scope->globals.count; i++)
        value_replace(&scope->globals.items[i]->value, FAILED);
}

// A scope lasts as long as the interpreter, so it keeps its values only if a function may still read them.
static Value run_file(Run *run, Value path) {
    Interpreter *interpreter = run->interpreter;
    size_t used_before = memory_in_use();
    Scope *scope = fresh_scope(interpreter);
    Value last = scope ? run_confined(run, scope, path) : FAILED;
    value_release(last);
    if (!scope)
        return FAILED;
    if (is_failed(last) || (run->met_limit && memory_in_use() > used_before + MAX_KEPT_AFTER_LIMIT))
        forget_variables(scope);
    Value variables = is_failed(last) ? FAILED : scope_variables(interpreter->context, scope);
    if (!has_functions(interpreter, scope))
        forget_variables(scope);
    return variables;
}

static bool prepare(Call *call, Run *run) {
    if (call->interpreter->run_depth >= MAX_NESTED_RUNS)
        return fail(call->context, "more than %d runs are inside one another", MAX_NESTED_RUNS);
    if (!(run->seconds > 0)) {
        blame(call, 1);
        fail(call->context, "the timeout must be a positive number of seconds");
        return hint(call->context, "timeout: inf sets no limit");
    }
    text_reserve(&run->output, MAX_OUTPUT);
    text_truncate(&run->output, 0);
    return text_check(call->context, &run->output) && !is_failed(run->warnings);
}

static Value builtin_run(Call *call) {
    Context *context = call->context;
    Value subject = call->arguments[0];
    bool is_function = subject.type == VALUE_FUNCTION;
    SCOPED(Run) run = {call->interpreter, .seconds = value_double(call->arguments[1])};
    run.warnings = list_value(context);
    if (!prepare(call, &run))
        return FAILED;
    Value made =
        is_function ? run_confined(&run, call->interpreter->scope, subject) : run_file(&run, subject);
    if (is_failed(made))
        return FAILED;
    Value result = map_value(context);
    map_put(context, &result, "ok", boolean_value(run.error.length == 0));
    map_put(context, &result, is_function ? "value" : "vars", made);
    map_put(context, &result, "output", text_value(context, &run.output));
    map_put(context, &result, "error", run.error.length > 0 ? text_value(context, &run.error) : NIL);
    map_put(context, &result, "warnings", value_take(&run.warnings));
    return result;
}

static const Builtin builtins[] = {
    {"run",
     builtin_run,
     {{"path", TAKES_STRING | TAKES_FUNCTION}, {"timeout", TAKES_NUMBER, "10"}},
     "Runs a script in a fresh scope, as under `--safe`, and gives `{ok, vars, output, error, warnings}`. "
     "Its "
     "error, `exit`, endless loop, endless printing or hunger for memory ends only that run. A function in "
     "place of the path is called under the same guards, and gives `value` in place of `vars`: that is the "
     "way to call the functions of a script that you do not trust.",
     "save(\"x = 1/3;  print(2 * x);  x / 0\", \"answer.pfa\")\n"
     "r = run(\"answer.pfa\")\n"
     "[r.ok, r.vars, r.output]  #=> [false, {x: 1/3}, \"2/3\\n\"]\n"
     "run(fn() { while true {} }, timeout: 0.1).ok  #=> false\n"
     "run(fn() { 6 * 7 }).value  #=> 42"},
};

const Topic run_topic = {"Grading", SECTION_GENERAL, BUILTINS(builtins)};
