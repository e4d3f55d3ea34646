#include "lang/eval/interpreter.h"

#include "lang/eval/library.h"
#include "lang/eval/program.h"
#include "lang/eval/stack.h"

// A library function may meet one cause many times over, and like any built-in it says so once.
static void receive_message(void *data, MessageKind kind, const char *text) {
    Interpreter *interpreter = data;
    if (interpreter->in_library && kind != MESSAGE_PROGRESS) {
        uint64_t hash = hash_bytes(text, strlen(text));
        if (hash == interpreter->last_message)
            return;
        interpreter->last_message = hash;
    }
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

static bool provide_function(Interpreter *interpreter, const char *name, const Builtin *builtin_or_null) {
    Value value = shared_value(interpreter->context, VALUE_FUNCTION, sizeof(Function));
    if (is_failed(value))
        return false;
    value.function->name = name;
    value.function->builtin = builtin_or_null;
    return interpreter_provide(interpreter, name, value);
}

bool interpreter_start(Interpreter *interpreter, Context *context, Console console,
                       const Topic *const *topics) {
    *interpreter = (Interpreter){context, console, topics, .stack_floor = find_stack_floor()};
    context->listener = (Listener){receive_message, interpreter};
    interpreter->scope = interpreter->library = interpreter_new_scope(interpreter);
    bool started = interpreter->library != NULL;
    for (; *topics; topics++)
        for (size_t i = 0; i < (*topics)->count; i++)
            started = started &&
                      provide_function(interpreter, (*topics)->builtins[i].name, &(*topics)->builtins[i]);
    for (const LibraryFile *file = library_files; file->path; file++)
        FOR_EACH_LIBRARY_NAME(name, file)
    started = started && provide_function(interpreter, name, NULL);
    interpreter->handout = started ? scope_lookup(interpreter->library, "handout").function : NULL;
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
