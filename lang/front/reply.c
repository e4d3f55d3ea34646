#include "lang/front/reply.h"

#include <errno.h>
#include <unistd.h>

#include "lang/builtins/picture_output.h"
#include "lang/eval/timer.h"
#include "lang/show/html.h"
#include "lang/show/latex.h"
#include "runtime/formats/json/json.h"

void append_string(Text *out, const char *text) {
    append_json_escaped(out, slice_of(text), "\"\\\n");
}

void append_member(Text *out, const char *name, const char *text) {
    text_printf(out, ",\"%s\":", name);
    append_string(out, text);
}

// A line is always finished, even after Ctrl-C, or the reader would lose its place.
static void send_text(Replier *replier, const char *text) {
    for (size_t left = strlen(text); left > 0 && !replier->is_broken;) {
        ssize_t written = write(replier->descriptor, text, left);
        replier->is_broken = written < 0 && errno != EINTR;
        text += written > 0 ? written : 0;
        left -= written > 0 ? (size_t)written : 0;
    }
}

static bool send_output(Replier *replier, Context *context, const char *kind, const Text *members) {
    SCOPED(Text) line = {0};
    text_printf(&line, "%s{\"kind\":\"%s\"%s}%s", replier->outputs.length > 0 ? "," : "", kind,
                text_string(members), replier->streams ? "\n" : "");
    if (!text_check(context, members) || !text_check(context, &line))
        return false;
    if (replier->streams) {
        send_text(replier, line.bytes);
        return !replier->is_broken || fail(context, "cannot write to standard output");
    }
    // What has been gathered is still sent if there is no room for more.
    text_append(&replier->outputs, line.bytes);
    bool kept = text_check(context, &replier->outputs);
    replier->outputs.failed = false;
    return kept;
}

static bool send_simple(Replier *replier, Context *context, const char *kind, const char *text) {
    SCOPED(Text) members = {0};
    append_member(&members, "text", text);
    return send_output(replier, context, kind, &members);
}

static bool send_printed(void *data, Context *context, const char *text, size_t length) {
    SCOPED_MEMORY char *copy = duplicate_text(context, text, length);
    return copy && send_simple(data, context, "print", copy);
}

static bool send_picture(void *data, Context *context, Picture picture) {
    Replier *replier = data;
    SCOPED(Text) svg = {0};
    SCOPED(Text) tikz = {0};
    SCOPED(Text) members = {0};
    if (!picture.render(context, picture.data, FORMAT_SVG, &svg) ||
        (replier->adds_tikz && !picture.render(context, picture.data, FORMAT_TIKZ, &tikz)))
        return false;
    append_member(&members, "svg", text_string(&svg));
    if (replier->adds_tikz)
        append_member(&members, "latex", text_string(&tikz));
    return send_output(replier, context, "picture", &members);
}

// A table that is cut short, or that holds what LaTeX cannot show, goes without.
static void append_latex_member(Context *context, Text *members, Value value) {
    if (value.type == VALUE_TABLE && value.table->row_count > MAX_HTML_ROWS)
        return;
    Context trial = context_silent(context, context->random);
    trial.limits.safe = true;
    SCOPED(Text) latex = {0};
    if (append_latex(&trial, &latex, value, LOOK_READABLE) && !latex.failed)
        append_member(members, "latex", text_string(&latex));
}

static bool send_value(void *data, Context *context, Value value) {
    Replier *replier = data;
    SCOPED(Text) text = {0};
    SCOPED(Text) shown = {0};
    SCOPED(Text) html = {0};
    if (!session_keep_answer(replier->session, value) ||
        !append_shortened(context, &text, value, SHOW_TERMINAL, false) ||
        !append_shortened(context, &shown, value, SHOW_READABLE, false) ||
        !append_html(context, &html, value))
        return false;
    SCOPED(Text) members = {0};
    append_member(&members, "text", text_string(&text));
    if (strcmp(text_string(&shown), text_string(&text)) != 0)
        append_member(&members, "shown", text_string(&shown));
    if (html.length > 0)
        append_member(&members, "html", html.bytes);
    if (html.length > 0 || (!is_number(value) && strcmp(text_string(&shown), text_string(&text)) != 0))
        append_latex_member(context, &members, value);
    return send_output(replier, context, "value", &members);
}

static void send_message(void *data, MessageKind kind, Place place, const char *message) {
    Replier *replier = data;
    SCOPED(Text) text = {0};
    if (kind != MESSAGE_PROGRESS) {
        SCOPED(Text) members = {0};
        if (!session_describe(replier->session, &text, kind, place, message, false))
            return;
        append_member(&members, "text", text_string(&text));
        append_member(&members, "message", message);
        send_output(replier, NULL, kind == MESSAGE_NOTE ? "note" : "warning", &members);
    } else if (replier->streams && !replier->session->options->quiet &&
               steady_seconds() >= replier->next_progress) {
        replier->next_progress = steady_seconds() + 1;
        send_simple(replier, NULL, "progress", message);
    }
}

void replier_attach(Replier *replier) {
    replier->session->interpreter.console =
        (Console){send_printed, send_value, replier, send_message, replier};
    set_picture_receiver(send_picture, replier);
}

void replier_detach(Replier *replier) {
    set_picture_receiver(NULL, NULL);
    text_clear(&replier->outputs);
}

static void append_error(Text *out, const Interpreter *interpreter) {
    static const char *const kinds[] = {[ERROR_INPUT] = "error",
                                        [ERROR_LIMIT] = "limit",
                                        [ERROR_TIMEOUT] = "timeout",
                                        [ERROR_INTERRUPT] = "interrupt"};
    const Error *error = &interpreter->context->error;
    SCOPED(Text) text = {0};
    interpreter_append_error(interpreter, &text, false);
    text_printf(out, ",\"error\":{\"kind\":\"%s\"", kinds[error->kind]);
    append_member(out, "message", error->message);
    if (error->hint[0])
        append_member(out, "hint", error->hint);
    Place place = interpreter->trace.place;
    if (place.source) {
        Position position = source_position(place.source, place.span.start);
        append_member(out, "source", place.source->name);
        text_printf(out, ",\"line\":%zu,\"column\":%zu", position.line, position.column);
        position = source_position(place.source, place.span.end);
        text_printf(out, ",\"end_line\":%zu,\"end_column\":%zu", position.line, position.column);
    }
    append_member(out, "text", text_string(&text));
    text_append_char(out, '}');
}

// Most lines have no outputs, and go in one write.
static void send_with_outputs(Replier *replier, Text *line) {
    text_append(line, replier->outputs.length > 0 ? ",\"outputs\":[" : ",\"outputs\":[]}\n");
    replier->is_broken |= line->failed;
    send_text(replier, text_string(line));
    send_text(replier, text_string(&replier->outputs));
    send_text(replier, replier->outputs.length > 0 ? "]}\n" : "");
    text_clear(&replier->outputs);
}

void send_callback(Replier *replier, const Text *members) {
    SCOPED(Text) line = {0};
    text_printf(&line, "{%s", members->bytes + 1);
    send_with_outputs(replier, &line);
}

// The error may be that memory ran out, so the limit is lifted while the reply is made.
void send_reply(Replier *replier, const Text *members) {
    Interpreter *interpreter = &replier->session->interpreter;
    bool has_members = text_check(interpreter->context, members);
    size_t limit = memory_limit();
    memory_set_limit(SIZE_MAX);
    SCOPED(Text) line = {0};
    text_printf(&line, "{\"ok\":%s%s", context_failed(interpreter->context) ? "false" : "true",
                has_members ? text_string(members) : "");
    if (context_failed(interpreter->context))
        append_error(&line, interpreter);
    send_with_outputs(replier, &line);
    memory_set_limit(limit);
    interpreter_clear_error(interpreter);
}
