#include <stdio.h>

#include "lang/eval/program.h"
#include "lang/show/show.h"

#define TOPIC(name) extern const Topic name;
#include "lang/builtins/topics.def"
#undef TOPIC

static const Topic *const topics[] = {
#define TOPIC(name) &(name),
#include "lang/builtins/topics.def"
#undef TOPIC
    NULL};

extern const char *const stdlib_sources[][2];

static bool write_output(void *data, Context *context, const char *text, size_t length) {
    (void)data;
    return fwrite(text, 1, length, stdout) == length || fail(context, "cannot write to standard output");
}

static bool echo(void *data, Context *context, Value value) {
    SCOPED(Text) text = {0};
    bool shown = show_value(context, &text, value, SHOW_ECHOED);
    text_append_char(&text, '\n');
    return shown && write_output(data, context, text_string(&text), text.length);
}

static void report(void *data, MessageKind kind, Place place, const char *message) {
    (void)data;
    SCOPED(Text) text = {0};
    if (kind != MESSAGE_PROGRESS)
        diagnostic_append(
            &text, &(Diagnostic){kind == MESSAGE_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING, place, message});
    fputs(text_string(&text), stderr);
}

int main(int count, char **words) {
    memory_start();
    Context context = context_default();
    Interpreter interpreter;
    Program *program = NULL;
    if (interpreter_start(&interpreter, &context, (Console){write_output, echo, NULL, report}, topics,
                          stdlib_sources))
        program = count > 2 && strcmp(words[1], "-e") == 0
                      ? program_parse(&interpreter, "-e", words[2], strlen(words[2]))
                      : program_read(&interpreter, words[1]);
    if (program)
        value_release(program_run(&interpreter, program, true));
    SCOPED(Text) text = {0};
    if (context_failed(&context) && !interpreter.exiting)
        interpreter_append_error(&interpreter, &text, false);
    fflush(stdout);
    fputs(text_string(&text), stderr);
    interpreter_clear(&interpreter);
    return interpreter.exiting ? interpreter.exit_status : context_failed(&context);
}
