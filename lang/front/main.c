#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "config.h"
#include "lang/builtins/manual.h"
#include "lang/eval/stack.h"
#include "lang/front/repl.h"
#include "lang/front/server.h"
#include "lang/front/standard_output.h"

enum { STATUS_ERROR = 1, STATUS_USAGE = 2 };

// Runs the code, or if that is NULL the file; "-" is standard input.
static bool run_script(Session *session, const char *code, const char *path) {
    Interpreter *interpreter = &session->interpreter;
    session_start_timer(session);
    if (code)
        return session_run(session, program_parse(interpreter, "-e", code, strlen(code)));
    return session_run(session, program_read(interpreter, strcmp(path, "-") == 0 ? NULL : path));
}

static bool run(Session *session) {
    const Options *options = session->options;
    bool has_script = options->code || options->path;
    bool succeeded = !has_script || run_script(session, options->code, options->path);
    if (session->interpreter.exiting || (has_script && !options->interactive))
        return succeeded;
    alarm_clear();
    if (!isatty(STDIN_FILENO))
        return run_script(session, NULL, "-") && succeeded;
    run_repl(session);
    return true;
}

static bool act(Session *session) {
    SCOPED(Text) text = {0};
    switch (session->options->action) {
    case ACTION_RUN: return run(session);
    case ACTION_JSON: return serve_json(session);
    case ACTION_HELP: text_append(&text, usage); break;
    case ACTION_VERSION: text_append(&text, "pfa " PACKAGE_VERSION "\n"); break;
    case ACTION_REFERENCE: append_reference(&session->interpreter, &text); break;
    }
    interpreter_print(&session->interpreter, &text);
    return session_finish(session);
}

static int run_command_line(int count, char **words) {
    memory_start();
    Context context = context_default();
    Options options;
    if (!read_options(&context, &options, count, words)) {
        (void)fprintf(stderr, "pfa: %s\n  hint: %s\n", context.error.message,
                      context.error.hint[0] ? context.error.hint : "pfa --help lists the options");
        return STATUS_USAGE;
    }
    Session session;
    bool succeeded = session_start(&session, &context, &options) ? act(&session) : session_finish(&session);
    interpreter_clear(&session.interpreter);
    // Dying of the signal tells a shell's loop to stop too.
    if (!succeeded && alarm_current() == ALARM_INTERRUPT)
        die_of_signal(SIGINT);
    return succeeded ? session.interpreter.exit_status : STATUS_ERROR;
}

int main(int count, char **words) {
    return run_with_deep_stack(run_command_line, count, words);
}
