#include "lang/front/session.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lang/eval/timer.h"
#include "lang/front/progress.h"
#include "lang/front/standard_output.h"
#include "lang/show/show.h"
#include "lang/show/working.h"
#include "lang/show/wrap.h"
#include "runtime/base/number_text.h"

#define TOPIC(name) extern const Topic name;
#include "lang/builtins/topics.def"
#undef TOPIC

static const Topic *const topics[] = {
#define TOPIC(name) &(name),
#include "lang/builtins/topics.def"
#undef TOPIC
    NULL};

// Long output is written in pieces, since a write that Ctrl-C cuts short would just go on with the rest.
enum { MAX_REPEATS = 5, PIECE_SIZE = 1 << 16, MAX_FITTED_BYTES = 1 << 18 };

bool wants_colour(int descriptor) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(refusal && refusal[0]) && !(terminal && strcmp(terminal, "dumb") == 0);
}

// A script whose reader has had enough, as in `pfa FILE | head`, ends without a word, like any other filter.
static bool refuse_output(const Session *session, Context *context) {
    int cause = errno;
    if (cause == EPIPE && !session->at_prompt)
        die_of_signal(SIGPIPE);
    return keep_going(context) && fail(context, "cannot write to standard output: %s", strerror(cause));
}

static bool write_output(void *data, Context *context, const char *text, size_t length) {
    bool written = true;
    progress_pause();
    for (size_t at = 0; written && at < length; at += PIECE_SIZE) {
        size_t size = length - at < PIECE_SIZE ? length - at : PIECE_SIZE;
        written = (at == 0 || keep_going(context)) && standard_output_write(text + at, size);
    }
    progress_resume();
    return written || refuse_output(data, context);
}

// Standard output goes first, so that the two stay in order where they meet.
static void write_message(const Text *text) {
    SCOPED(Text) fitted = {0};
    size_t columns = terminal_columns(STDERR_FILENO);
    if (columns > 0)
        append_fitted_diagnostics(&fitted, text_string(text), columns);
    progress_pause();
    standard_output_hurry();
    (void)fputs(text_string(columns > 0 && !fitted.failed ? &fitted : text), stderr);
    progress_resume();
}

static void append_approximation(Text *text, Number number, bool colour) {
    if (!strchr(text_string(text), '/') && !strstr(text_string(text), "…"))
        return;
    text_append(text, colour ? "\033[2m  ≈ " : "  ≈ ");
    number_append_rounded(text, number, isnormal(number_to_double(number)) ? 6 : 12);
    text_append(text, colour ? "\033[0m" : "");
}

bool append_shortened(Context *context, Text *text, Value value, ShowStyle style, bool colour) {
    if (!show_value(context, text, value, style))
        return false;
    if (value.type == VALUE_RATIONAL)
        append_approximation(text, value_number(value), colour);
    return text_check(context, text);
}

// Once is enough.
static void tell_of_rounding(Session *session, const Text *text, Value value) {
    if (session->has_told_of_rounding || is_text(value) || !strstr(text_string(text), "≈") ||
        (is_number(value) && strncmp(text->bytes, "≈", strlen("≈")) != 0))
        return;
    session->has_told_of_rounding = true;
    note(session->context, "≈ marks a number that is exact but shown rounded; %s shows it whole",
         working_latex(value) ? "explain(…, exact: true)" : "print(ans)");
}

bool session_keep_answer(Session *session, Value value) {
    Global *answer = scope_global(session->context, session->interpreter.scope, "ans");
    if (answer)
        global_assign(answer, value_copy(value));
    return answer != NULL;
}

static bool echo(void *data, Context *context, Value value) {
    Session *session = data;
    if (session->at_prompt && !session_keep_answer(session, value))
        return false;
    SCOPED(Text) text = {0};
    bool is_watched = session->at_prompt && isatty(STDOUT_FILENO);
    if (!(is_watched ? append_shortened(context, &text, value, SHOW_READABLE, wants_colour(STDOUT_FILENO))
                     : show_value(context, &text, value, SHOW_ECHOED)))
        return false;
    text_append_char(&text, '\n');
    size_t columns = is_watched || working_latex(value) ? terminal_columns(STDOUT_FILENO) : 0;
    SCOPED(Text) fitted = {0};
    bool is_fitted = columns > 0 && !text.failed && text.length <= MAX_FITTED_BYTES;
    if (is_fitted)
        append_fitted_value(&fitted, text.bytes, value, columns);
    if (!interpreter_print(&session->interpreter, is_fitted ? &fitted : &text))
        return false;
    if (is_watched)
        tell_of_rounding(session, &text, value);
    return true;
}

// The first places to warn are counted; any after those are not held back.
static size_t count_repeat(Session *session, Place place) {
    for (Repeats *repeats = session->repeats; repeats < session->repeats + COUNTED_PLACES; repeats++) {
        if (repeats->count == 0)
            repeats->place = place;
        if (repeats->place.source == place.source && repeats->place.span.start == place.span.start &&
            repeats->place.span.end == place.span.end)
            return ++repeats->count;
    }
    return 1;
}

void session_forget_warnings(Session *session) {
    memset(session->repeats, 0, sizeof session->repeats);
}

bool session_describe(Session *session, Text *out, MessageKind kind, Place place, const char *message,
                      bool colour) {
    size_t count = kind == MESSAGE_WARNING ? count_repeat(session, place) : 1;
    if (session->options->quiet || count > MAX_REPEATS + 1)
        return false;
    Diagnostic diagnostic = {kind == MESSAGE_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING, place, message,
                             .colour = colour};
    if (count > MAX_REPEATS) {
        diagnostic.severity = SEVERITY_NOTE;
        diagnostic.message = "further warnings from this place are not shown";
    }
    // A note is about what has just been typed.
    if (kind == MESSAGE_NOTE && session->at_prompt)
        diagnostic.place = (Place){0};
    diagnostic_append(out, &diagnostic);
    return true;
}

static void report(void *data, MessageKind kind, Place place, const char *message) {
    Session *session = data;
    SCOPED(Text) text = {0};
    if (session->options->quiet)
        return;
    if (kind == MESSAGE_PROGRESS)
        progress_report(message);
    else if (session_describe(session, &text, kind, place, message, wants_colour(STDERR_FILENO)))
        write_message(&text);
}

static void raise_alarm(int signal_number) {
    alarm_raise(signal_number == SIGINT ? ALARM_INTERRUPT : ALARM_TIMEOUT);
}

// Unlike SIG_IGN, this is not handed down to the programs that are started.
static void pass_over(int signal_number) {
    (void)signal_number;
}

// No signal restarts a system call, so a wait for input ends too. A job that was started deaf to Ctrl-C stays
// so, unless someone is there to interrupt it.
static void catch_signals(bool is_attended) {
    struct sigaction action = {.sa_handler = raise_alarm};
    struct sigaction before;
    sigaction(SIGALRM, &action, NULL);
    // A file that outgrows `ulimit -f`, or a pipe that nobody reads, is then an error like a full disk.
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = pass_over}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = pass_over}, NULL);
    if (sigaction(SIGINT, NULL, &before) == 0 && (before.sa_handler != SIG_IGN || is_attended))
        sigaction(SIGINT, &action, NULL);
}

void session_start_timer(const Session *session) {
    timer_set(session->options->timeout);
}

static Value list_arguments(Context *context, char **arguments) {
    Value list = list_value(context);
    for (; *arguments; arguments++)
        list_add(context, &list, checked_string_value(context, *arguments, "an argument"));
    return list;
}

bool session_start(Session *session, Context *context, const Options *options) {
    *session = (Session){.context = context, .options = options};
    catch_signals(options->action == ACTION_JSON || isatty(STDIN_FILENO));
    standard_output_start();
    Console console = {write_output, echo, session, report, session};
    return interpreter_start(&session->interpreter, context, console, topics) &&
           interpreter_provide(&session->interpreter, "args", list_arguments(context, options->arguments));
}

// The error may be that memory ran out, so the limit is lifted while its text is made.
void session_report_error(Session *session) {
    size_t limit = memory_limit();
    memory_set_limit(SIZE_MAX);
    SCOPED(Text) text = {0};
    if (session->at_prompt && session->context->error.kind == ERROR_INTERRUPT)
        text_append(&text, "\ninterrupted; your variables are kept\n");
    else
        interpreter_append_error(&session->interpreter, &text, wants_colour(STDERR_FILENO));
    write_message(&text);
    memory_set_limit(limit);
    interpreter_clear_error(&session->interpreter);
}

bool session_run(Session *session, Program *program) {
    if (program) {
        session_forget_warnings(session);
        progress_begin(session->at_prompt && !session->options->quiet);
        value_release(program_run(&session->interpreter, program, true));
        progress_end();
    }
    timer_set(0);
    return session_finish(session);
}

bool session_finish(Session *session) {
    Context *context = session->context;
    if (session->interpreter.exiting)
        interpreter_clear_error(&session->interpreter);
    if (!standard_output_flush())
        refuse_output(session, context);
    bool succeeded = !context_failed(context);
    if (!succeeded)
        session_report_error(session);
    return succeeded;
}
