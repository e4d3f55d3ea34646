#include "lang/front/server.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "lang/builtins/manual.h"
#include "lang/eval/timer.h"
#include "lang/front/completion.h"
#include "lang/front/reply.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/json/json_cursor.h"

typedef struct {
    Replier replier;
    Interpreter *interpreter;
    Context *context;
    size_t evaluations; // To tell them apart in errors.
    const char *source; // The name that the request gives its code instead, or NULL.
} Server;

// `?name`, `help` and `help name` work as at the prompt.
static bool answer_help_command(Server *server, const char *code) {
    size_t length = strlen(code);
    while (length > 0 && strchr(" \t\r\n", code[length - 1]))
        length--;
    SCOPED_MEMORY char *line = duplicate_text(server->context, code, length);
    const char *name = line ? help_command(server->interpreter, line) : NULL;
    SCOPED(Text) text = {0};
    if (name && append_help(server->interpreter, &text, name))
        interpreter_print(server->interpreter, &text);
    return name || !line;
}

static void answer_evaluate(Server *server, const char *code, Text *members) {
    Interpreter *interpreter = server->interpreter;
    char name[32];
    (void)snprintf(name, sizeof name, "<input %zu>", ++server->evaluations);
    if (answer_help_command(server, code))
        return;
    session_forget_warnings(server->replier.session);
    server->replier.next_progress = steady_seconds() + 1;
    session_start_timer(server->replier.session);
    Program *program = program_parse(interpreter, server->source ? server->source : name, code, strlen(code));
    if (program)
        value_release(program_run(interpreter, program, true));
    timer_set(0);
    if (interpreter->exiting) {
        interpreter_clear_error(interpreter);
        text_printf(members, ",\"exit\":%d", interpreter->exit_status);
    }
}

static void add_file_names(Names *words, const char *typed) {
    SCOPED(Text) pattern = {0};
    for (; *typed; typed++)
        text_printf(&pattern, "%s%c", strchr("*?[\\", *typed) ? "\\" : "", *typed);
    text_append_char(&pattern, '*');
    glob_t found = {0};
    if (glob(text_string(&pattern), GLOB_MARK, NULL, &found) == 0)
        for (char **path = found.gl_pathv; *path; path++)
            if (unicode_valid_length(*path, strlen(*path)) == strlen(*path))
                names_add(NULL, words, *path, strlen(*path));
    globfree(&found);
}

static void answer_complete(Server *server, const char *code, Text *members) {
    Completion completion = complete(server->interpreter, code);
    SCOPED(Names) *words = completion.words;
    if (!words) {
        fail_out_of_memory(server->context);
        return;
    }
    if (completion.is_file_name)
        add_file_names(words, code + completion.start);
    append_member(members, "typed", code + completion.start);
    text_append(members, ",\"words\":[");
    for (uint32_t i = 0; i < names_count(words); i++) {
        text_append(members, i > 0 ? "," : "");
        append_string(members, names_text(words, i));
    }
    text_append_char(members, ']');
}

static void answer_help(Server *server, const char *name, Text *members) {
    SCOPED(Text) text = {0};
    if (append_help(server->interpreter, &text, name) && text_check(server->context, &text))
        append_member(members, "text", text_string(&text));
}

static void answer_finished(Server *server, const char *code, Text *members) {
    Program *program = program_parse(server->interpreter, "<input>", code, strlen(code));
    if (program)
        program_abandon(program);
    text_printf(members, ",\"finished\":%s",
                !program && server->interpreter->trace.unfinished ? "false" : "true");
    interpreter_clear_error(server->interpreter);
}

static const struct {
    const char *name;
    void (*answer)(Server *server, const char *text, Text *members);
} operations[] = {
    {"evaluate", answer_evaluate},
    {"complete", answer_complete},
    {"help", answer_help},
    {"finished", answer_finished},
};

typedef struct {
    unsigned named; // A bit for each operation.
    size_t operation;
    char *text, *source; // NULL unless they are strings.
} Request;

static bool read_member(Server *server, JsonCursor *cursor, Request *request) {
    Slice text;
    if (!cursor_key(cursor, &text))
        return false;
    char **string = slice_is(text, "source") ? &request->source : NULL;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (slice_is(text, operations[i].name)) {
            request->named |= 1U << i;
            request->operation = i;
            string = &request->text;
        }
    if (slice_is(text, "stream") && (server->replier.streams = cursor_take(cursor, "true")))
        return true;
    if (string)
        release(TAKE(*string));
    if (!string || cursor_peek(cursor) != '"')
        return cursor_pass_value(cursor);
    return cursor_string(cursor, &text) &&
           (*string = duplicate_text(server->context, text.text, text.length));
}

static bool read_request(Server *server, const Text *line, Request *request) {
    Context *context = server->context;
    SCOPED(JsonCursor) cursor = {context, .next = line->bytes, .is_verbatim = true};
    server->replier.streams = false;
    if (unicode_valid_length(line->bytes, strlen(line->bytes)) < line->length)
        return fail(context, "the request is not JSON: it has a zero byte, or is not UTF-8");
    if (strchr("[\"-0123456789", cursor_peek(&cursor)))
        cursor_pass_value(&cursor);
    else
        for (size_t i = 0; cursor_next(&cursor, '{', i) && read_member(server, &cursor, request);)
            i++;
    if (context_failed(context) || !cursor_expect_end(&cursor))
        return context->error.kind == ERROR_INPUT &&
               context_prefix_error(context, "the request is not JSON: ");
    if (request->text && request->named == 1U << request->operation)
        return true;
    fail(context, "a request needs just one of evaluate, complete, help and finished, with a string");
    return hint(context, "for example {\"evaluate\": \"1 + 1\"}");
}

static void take_request(Server *server, const Text *line) {
    SCOPED(Text) members = {0};
    Request request = {0};
    if (text_check(server->context, line) && read_request(server, line, &request)) {
        server->source = request.source;
        operations[request.operation].answer(server, request.text, &members);
    }
    release(request.text);
    release(request.source);
    send_reply(&server->replier, &members);
}

// An interrupt that comes while no code runs is for nothing, so reading goes on.
static bool read_line(FILE *input, Text *line) {
    text_clear(line);
    for (int byte = 0; (byte = getc(input)) != '\n';) {
        if (byte != EOF)
            text_append_char(line, (char)byte);
        else if (ferror(input) && errno == EINTR)
            clearerr(input);
        else
            return line->length > 0;
    }
    return true;
}

// The protocol moves to descriptors of its own, so that neither load("-") nor a program that the code starts
// can get in its way.
static FILE *take_streams(Server *server) {
    int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    server->replier.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (input < 0 || server->replier.descriptor < 0 || !freopen("/dev/null", "r", stdin) ||
        dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return NULL;
    return fdopen(input, "r");
}

bool serve_json(Session *session) {
    Server server = {{session}, &session->interpreter, session->context};
    FILE *input = take_streams(&server);
    if (!input) {
        fail(session->context, "cannot use standard input and output: %s", strerror(errno));
        return session_finish(session);
    }
    replier_attach(&server.replier);
    SCOPED(Text) line = {0};
    while (!session->interpreter.exiting && !server.replier.is_broken && read_line(input, &line)) {
        alarm_clear();
        if (line.failed || strspn(text_string(&line), " \t\r") < line.length)
            take_request(&server, &line);
    }
    replier_detach(&server.replier);
    (void)fclose(input);
    return !server.replier.is_broken;
}
