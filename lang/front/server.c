#include "lang/front/server.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "lang/builtins/manual.h"
#include "lang/eval/library.h"
#include "lang/eval/timer.h"
#include "lang/front/completion.h"
#include "runtime/base/unicode.h"

// Where the value of each member of a line starts, or NULL.
enum {
    EVALUATE,
    COMPLETE,
    HELP,
    FINISHED,
    VALUE,
    VOCABULARY,
    RETURN,
    RAISE,
    SOURCE,
    STREAM,
    WITH,
    RELEASE,
    MEMBERS
};
static const char *const member_names[] = {"evaluate", "complete",   "help",   "finished",
                                           "value",    "vocabulary", "return", "raise",
                                           "source",   "stream",     "with",   "release"};

typedef struct {
    const char *places[MEMBERS];
    char *text, *source; // NULL unless they are strings.
} Request;

DEFINE_CLEANUP(Request, request) {
    RELEASE_ALL(request->text, request->source);
}

#define CURSOR_AT(server, place) ((JsonCursor){(server)->context, .next = (place), .is_verbatim = true})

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

// The time limit is for the outermost request.
static void begin_work(Server *server) {
    if (server->depth > 1)
        return;
    session_forget_warnings(server->replier.session);
    server->replier.next_progress = steady_seconds() + 1;
    session_start_timer(server->replier.session);
}

static void end_work(Server *server, Text *members) {
    Interpreter *interpreter = server->interpreter;
    if (server->depth == 1)
        timer_set(0);
    if (interpreter->exiting) {
        interpreter_clear_error(interpreter);
        text_printf(members, ",\"exit\":%d", interpreter->exit_status);
    }
}

static Value run_code(Server *server, const char *name, const char *code, bool echo) {
    Program *program = program_parse(server->interpreter, name, code, strlen(code));
    return program ? program_run(server->interpreter, program, echo) : FAILED;
}

static void answer_evaluate(Server *server, const Request *request, Text *members) {
    char name[32];
    (void)snprintf(name, sizeof name, "<input %zu>", ++server->evaluations);
    if (answer_help_command(server, request->text))
        return;
    begin_work(server);
    value_release(run_code(server, request->source ? request->source : name, request->text, true));
    end_work(server, members);
}

static void append_value_member(Server *server, Text *members, const char *name, Value owned) {
    SCOPED(Value) value = owned;
    size_t start = members->length;
    text_printf(members, ",\"%s\":", name);
    if (is_failed(value) || !append_typed_value(server->context, members, &server->handles, value))
        text_truncate(members, start);
}

// The code is the body of a function, whose parameters are the members of `with`.
static Value call_code(Server *server, const char *name, const Request *request) {
    Context *context = server->context;
    SCOPED(JsonCursor) cursor = CURSOR_AT(server, request->places[WITH]);
    SCOPED(Value) arguments = list_value(context);
    SCOPED(Text) code = {0};
    text_append(&code, "fn(");
    for (size_t i = 0; !context_failed(context) && cursor_next(&cursor, '{', i); i++) {
        Slice parameter;
        if (!cursor_key(&cursor, &parameter))
            return FAILED;
        text_printf(&code, "%s%.*s", i > 0 ? ", " : "", (int)parameter.length, parameter.text);
        list_add(context, &arguments, read_typed_value(server->interpreter, &cursor, &server->handles));
    }
    text_printf(&code, ") { %s\n}", request->text);
    if (is_failed(server->functions) && !context_failed(context))
        server->functions = map_value(context);
    if (context_failed(context) || !text_check(context, &code))
        return FAILED;
    SCOPED(Value) function = value_copy(map_get(server->functions.map, code.bytes));
    if (is_failed(function)) {
        function = run_code(server, name, code.bytes, false);
        if (function.type != VALUE_FUNCTION)
            return FAIL(context, "the code does not make the body of a function");
        if (!map_put(context, &server->functions, code.bytes, value_copy(function)))
            return FAILED;
    }
    return call_function(server->interpreter, function, arguments.list->items, arguments.list->count);
}

static void answer_value(Server *server, const Request *request, Text *members) {
    const char *name = request->source ? request->source : "<value>";
    begin_work(server);
    append_value_member(server, members, "value",
                        request->places[WITH] ? call_code(server, name, request)
                                              : run_code(server, name, request->text, false));
    end_work(server, members);
}

static void answer_vocabulary(Server *server, const Request *request, Text *members) {
    (void)request;
    append_value_member(server, members, "value", library_call(server->interpreter, "_vocabulary", NULL, 0));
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

static void answer_complete(Server *server, const Request *request, Text *members) {
    const char *code = request->text;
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

static void answer_help(Server *server, const Request *request, Text *members) {
    SCOPED(Text) text = {0};
    if (append_help(server->interpreter, &text, request->text) && text_check(server->context, &text))
        append_member(members, "text", text_string(&text));
}

static void answer_finished(Server *server, const Request *request, Text *members) {
    Program *program = program_parse(server->interpreter, "<input>", request->text, strlen(request->text));
    if (program)
        program_abandon(program);
    text_printf(members, ",\"finished\":%s",
                !program && server->interpreter->trace.unfinished ? "false" : "true");
    interpreter_clear_error(server->interpreter);
}

static void (*const answers[])(Server *server, const Request *request, Text *members) = {
    answer_evaluate, answer_complete, answer_help, answer_finished, answer_value, answer_vocabulary};

static char *read_string_at(Server *server, const char *place) {
    SCOPED(JsonCursor) cursor = CURSOR_AT(server, place);
    Slice text;
    return place && cursor_peek(&cursor) == '"' && cursor_string(&cursor, &text)
               ? duplicate_text(server->context, text.text, text.length)
               : NULL;
}

// Of a member that comes twice, the later counts.
static bool find_members(JsonCursor *cursor, Request *request) {
    if (strchr("[\"-0123456789", cursor_peek(cursor)))
        return cursor_pass_value(cursor);
    for (size_t count = 0; cursor_next(cursor, '{', count); count++) {
        Slice key;
        if (!cursor_key(cursor, &key))
            return false;
        for (size_t i = 0; i < MEMBERS; i++)
            if (slice_is(key, member_names[i]))
                request->places[i] = cursor->next;
        if (!(cursor_peek(cursor) == '"' ? cursor_string(cursor, &key) : cursor_pass_value(cursor)))
            return false;
    }
    return !context_failed(cursor->context);
}

// Gives the member that says what the line is, or -1 after an error.
static int read_request(Server *server, const Text *line, Request *request) {
    Context *context = server->context;
    SCOPED(JsonCursor) cursor = CURSOR_AT(server, line->bytes);
    if (!text_check(context, line))
        return -1;
    if (unicode_valid_length(line->bytes, strlen(line->bytes)) < line->length)
        fail(context, "it has a zero byte, or is not UTF-8");
    if (context_failed(context) || !find_members(&cursor, request) || !cursor_expect_end(&cursor)) {
        if (context->error.kind == ERROR_INPUT)
            context_prefix_error(context, "the request is not JSON: ");
        return -1;
    }
    // The first four came first, and go with any unknown member.
    int kind = -1;
    int count = 0;
    for (int i = 0; i <= (server->depth > 0 ? RAISE : VOCABULARY) && (i != VALUE || count == 0); i++)
        if (request->places[i]) {
            kind = i;
            count++;
        }
    cursor.next = kind >= VALUE || kind == HELP ? request->places[RELEASE] : NULL;
    if (cursor.next && !handles_release(context, &server->handles, &cursor))
        return -1;
    request->source = read_string_at(server, request->places[SOURCE]);
    request->text = count == 1 ? read_string_at(server, request->places[kind]) : NULL;
    if (!context_failed(context) && (request->text || (count == 1 && kind == RETURN)))
        return kind;
    fail(context, "a request needs just one of evaluate, complete, help, finished, value and vocabulary, "
                  "with a string");
    hint(context, "for example {\"evaluate\": \"1 + 1\"}");
    return -1;
}

static void answer_request(Server *server, int kind, const Request *request) {
    SCOPED(Text) members = {0};
    SCOPED(JsonCursor) stream = CURSOR_AT(server, request->places[STREAM]);
    bool outer_streams = server->replier.streams;
    server->replier.streams = stream.next && cursor_take(&stream, "true");
    server->depth++;
    if (kind >= 0)
        answers[kind](server, request, &members);
    server->depth--;
    send_reply(&server->replier, &members);
    server->replier.streams = outer_streams;
}

void server_answer(Server *server, const Text *line) {
    SCOPED(Request) request = {0};
    alarm_clear();
    if (line->failed || strspn(text_string(line), " \t\r") < line->length)
        answer_request(server, read_request(server, line, &request), &request);
}

// An interrupt that comes while no code runs is for nothing, so reading goes on.
static bool read_line(FILE *input, Text *line) {
    text_clear(line);
    for (int byte = 0; (byte = getc_unlocked(input)) != '\n';) {
        if (byte != EOF)
            text_append_char(line, (char)byte);
        else if (ferror(input) && errno == EINTR)
            clearerr(input);
        else
            return line->length > 0;
    }
    return true;
}

// The client may make requests of its own before it answers.
static Value call_back(void *data, Value function, Value arguments) {
    Server *server = data;
    Context *context = server->context;
    SCOPED(Text) members = {0};
    SCOPED(Text) line = {0};
    append_value_member(server, &members, "callback", value_copy(function));
    append_value_member(server, &members, "arguments", value_copy(arguments));
    if (context_failed(context) || !text_check(context, &members))
        return FAILED;
    send_callback(&server->replier, &members);
    while (!server->replier.is_broken && !server->interpreter->exiting && read_line(server->input, &line)) {
        SCOPED(Request) request = {0};
        int kind = read_request(server, &line, &request);
        SCOPED(JsonCursor) cursor = CURSOR_AT(server, request.places[RETURN]);
        if (kind == RAISE)
            return FAIL(context, "%s", request.text);
        if (kind == RETURN || request.places[RETURN])
            return kind < 0 ? FAILED : read_typed_value(server->interpreter, &cursor, &server->handles);
        answer_request(server, kind, &request);
    }
    return FAIL(context, "the client did not answer a call");
}

void server_start(Server *server, Session *session, FILE *input, int output) {
    *server = (Server){{session, output}, &session->interpreter, session->context, input};
    replier_attach(&server->replier);
    session->interpreter.call_back = input ? call_back : NULL;
    session->interpreter.client = server;
}

// The protocol moves to descriptors of its own, so that neither load("-") nor a program that the code starts
// can get in its way.
bool serve_json(Session *session) {
    int reading = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int writing = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool is_moved = reading >= 0 && writing >= 0 && freopen("/dev/null", "r", stdin) &&
                    dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    FILE *input = is_moved ? fdopen(reading, "r") : NULL;
    if (!input) {
        fail(session->context, "cannot use standard input and output: %s", strerror(errno));
        return session_finish(session);
    }
    Server server;
    server_start(&server, session, input, writing);
    SCOPED(Text) line = {0};
    while (!session->interpreter.exiting && !server.replier.is_broken && read_line(input, &line))
        server_answer(&server, &line);
    session->interpreter.call_back = NULL;
    replier_detach(&server.replier);
    handles_clear(&server.handles);
    value_release(server.functions);
    (void)fclose(input);
    return !server.replier.is_broken;
}
