#include "runtime/base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/memory.h"
#include "runtime/base/parallel.h"

Context context_default(void) {
    Context context = {
        .limits = {.max_states = DEFAULT_MAX_STATES, .threads = parallel_processor_count()},
        .random = random_stream(0, 0),
    };
    context_clear_error(&context);
    return context;
}

Context context_silent(const Context *parent, Random random) {
    Context context = {.limits = parent->limits, .random = random};
    context_clear_error(&context);
    return context;
}

void context_clear_error(Context *context) {
    Error *error = &context->error;
    error->kind = ERROR_NONE;
    error->is_out_of_memory = false;
    error->message[0] = error->hint[0] = '\0';
    error->state = error->arc = error->other_arc = NO_INDEX;
}

bool context_adopt_error(Context *context, const Context *other) {
    if (!context_failed(context))
        context->error = other->error;
    return false;
}

// A message that does not fit ends in an ellipsis, and is cut between characters so that it stays UTF-8.
static void format_message(char *buffer, const char *format, va_list arguments) {
    if (vsnprintf(buffer, MESSAGE_SIZE, format, arguments) < MESSAGE_SIZE)
        return;
    size_t end = MESSAGE_SIZE - sizeof "...";
    while (end > 0 && ((unsigned char)buffer[end] & 0xC0) == 0x80)
        end--;
    memcpy(buffer + end, "...", sizeof "...");
}

void context_record_error(Context *context, ErrorKind kind, const char *format, ...) {
    if (context == NULL || context_failed(context))
        return;
    context->error.kind = kind;
    va_list arguments;
    va_start(arguments, format);
    format_message(context->error.message, format, arguments);
    va_end(arguments);
}

void context_record_hint(Context *context, const char *format, ...) {
    if (context == NULL || context->error.hint[0] != '\0' || context->error.kind >= ERROR_TIMEOUT)
        return;
    va_list arguments;
    va_start(arguments, format);
    format_message(context->error.hint, format, arguments);
    va_end(arguments);
}

bool context_prefix_error(Context *context, const char *format, ...) {
    char prefix[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(prefix, format, arguments);
    va_end(arguments);

    Error original = context->error;
    context->error.kind = ERROR_NONE;
    context_record_error(context, original.kind, "%s%s", prefix, original.message);
    return false;
}

void context_send(Context *context, MessageKind kind, const char *format, ...) {
    if (context->listener.receive == NULL)
        return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(text, format, arguments);
    va_end(arguments);
    context->listener.receive(context->listener.data, kind, text);
}

bool context_answer_alarm(Context *context) {
    switch (alarm_current()) {
    case ALARM_NONE: return true;
    case ALARM_INTERRUPT: context_record_error(context, ERROR_INTERRUPT, "interrupted"); return false;
    case ALARM_TIMEOUT: context_record_error(context, ERROR_TIMEOUT, "the time limit ran out"); return false;
    case ALARM_MEMORY: alarm_lower(ALARM_MEMORY); return fail_out_of_memory(context);
    case ALARM_HUGE_NUMBER: alarm_lower(ALARM_HUGE_NUMBER); break;
    }
    fail_limit(context, "an exact number would have more than a million digits");
    return hint(context, "use floats instead: float(x) converts a number or a whole model");
}

bool check_state_count(Context *context, size_t count, const char *what) {
    if (count <= context->limits.max_states && count < NO_INDEX)
        return true;
    fail_limit(context, "%s would have more than %zu states", what, context->limits.max_states);
    return hint(context, "--max-states raises the limit");
}

bool check_not_safe(Context *context, const char *action) {
    return !context->limits.safe || fail(context, "cannot %s in safe mode", action);
}
