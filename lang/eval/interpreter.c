#include "lang/eval/interpreter.h"

#include "lang/eval/program.h"
#include "lang/eval/stack.h"

static void receive_message(void *data, MessageKind kind, const char *text) {
    Interpreter *interpreter = data;
    interpreter->console.report(interpreter->console.report_data, kind, interpreter->place, text);
}

Scope *interpreter_new_scope(Interpreter *interpreter) {
    Scope *scope = ALLOCATE(interpreter->context, 1, Scope);
    if (!scope)
        return NULL;
    scope->library = interpreter->library;
    scope->older = interpreter->newest_scope;
    interpreter->newest_scope = scope;
    return scope;
}

bool interpreter_provide(Interpreter *interpreter, const char *name, Value owned) {
    SCOPED(Value) value = owned;
    Global *global = is_failed(value) ? NULL : scope_global(interpreter->context, interpreter->library, name);
    if (!global)
        return false;
    if (!is_failed(global->value))
        return fail(interpreter->context, "two built-ins are called %s", name);
    global_assign(global, value_take(&value));
    return true;
}

static bool provide_topic(Interpreter *interpreter, const Topic *topic) {
    for (const Builtin *builtin = topic->builtins; builtin < topic->builtins + topic->count; builtin++) {
        Value value = shared_value(interpreter->context, VALUE_FUNCTION, sizeof(Function));
        if (is_failed(value))
            return false;
        value.function->name = builtin->name;
        value.function->builtin = builtin;
        if (!interpreter_provide(interpreter, builtin->name, value))
            return false;
    }
    return true;
}

static bool run_library_file(Interpreter *interpreter, const char *name, const char *text) {
    Program *program = program_parse(interpreter, name, text, strlen(text));
    SCOPED(Value) result = program ? program_run(interpreter, program, false) : FAILED;
    return !is_failed(result);
}

bool interpreter_start(Interpreter *interpreter, Context *context, Console console,
                       const Topic *const *topics, const char *const (*library)[2]) {
    *interpreter = (Interpreter){context, console, topics, .stack_floor = find_stack_floor()};
    context->listener = (Listener){receive_message, interpreter};
    interpreter->scope = interpreter->library = interpreter_new_scope(interpreter);
    bool started = interpreter->library != NULL;
    for (; started && *topics; topics++)
        started = provide_topic(interpreter, *topics);
    for (; started && (*library)[0]; library++)
        started = run_library_file(interpreter, (*library)[0], (*library)[1]);
    interpreter->scope = started ? interpreter_new_scope(interpreter) : NULL;
    return interpreter->scope != NULL;
}

void interpreter_clear(Interpreter *interpreter) {
    while (interpreter->newest_scope) {
        Scope *scope = interpreter->newest_scope;
        interpreter->newest_scope = scope->older;
        scope_free(scope);
    }
    programs_free(interpreter);
}

bool interpreter_print(Interpreter *interpreter, const Text *text) {
    const Console *console = &interpreter->console;
    return text_check(interpreter->context, text) &&
           console->write(console->output_data, interpreter->context, text_string(text), text->length);
}

Value interpreter_locate_error(Interpreter *interpreter, Place place) {
    if (!interpreter->trace.place.source)
        interpreter->trace.place = place;
    return FAILED;
}

void interpreter_append_error(const Interpreter *interpreter, Text *out, bool colour) {
    const Error *error = &interpreter->context->error;
    const Trace *trace = &interpreter->trace;
    diagnostic_append(out, &(Diagnostic){SEVERITY_ERROR, trace->place, error->message, error->hint, colour});
    for (size_t i = 0; i < trace->caller_count; i++) {
        text_append(out, "  called from ");
        place_append(out, trace->callers[i]);
        text_append_char(out, '\n');
    }
}

void interpreter_clear_error(Interpreter *interpreter) {
    context_clear_error(interpreter->context);
    // The work that failed may have raised these after its error, and they are not for the next to find.
    alarm_lower(ALARM_MEMORY);
    alarm_lower(ALARM_HUGE_NUMBER);
    interpreter->trace = (Trace){0};
    programs_sweep(interpreter);
}
