// The one argument that carries errors, limits, interruption, messages and the random stream.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/base/alarm.h"
#include "runtime/base/random.h"
#include "runtime/base/scoped.h"

// No state, arc, symbol or entry.
#define NO_INDEX UINT32_MAX

enum { MESSAGE_SIZE = 1024, DEFAULT_MAX_STATES = 5000000 };

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,     // What was asked for is wrong or has no answer.
    ERROR_LIMIT,     // Too many states, too much memory, too large a number.
    ERROR_TIMEOUT,   // This and the next end the whole statement: they are not for catching.
    ERROR_INTERRUPT, //
} ErrorKind;

// The buffers are fixed so that running out of memory can be reported.
typedef struct {
    ErrorKind kind;
    char message[MESSAGE_SIZE];
    char hint[MESSAGE_SIZE];
    bool is_out_of_memory; // Unlike other limits, that depends on what else is running.
    // What a builder's error is about, or NO_INDEX. Arcs are numbered in the order in which they were added.
    uint32_t state, arc, other_arc;
} Error;

typedef enum { MESSAGE_WARNING, MESSAGE_NOTE, MESSAGE_PROGRESS } MessageKind;

// Progress may be reported very often; the listener decides what to show.
typedef struct {
    void (*receive)(void *data, MessageKind kind, const char *text);
    void *data;
} Listener;

typedef struct {
    size_t max_states;
    int threads;
    bool safe; // Write no file and start no program.
} Limits;

typedef struct Observer Observer;

typedef struct Context {
    Error error;
    Limits limits;
    Listener listener;
    Random random;
    const Observer *observer; // Usually NULL; see model/observer.h.
    void *observer_data;
} Context;

// Default limits, every processor, no listener, and the random stream at its fixed start.
Context context_default(void);

// A context for a trial whose errors and messages should not reach the user, with its own random stream.
Context context_silent(const Context *parent, Random random);

static inline bool context_failed(const Context *context) {
    return context->error.kind != ERROR_NONE;
}

void context_clear_error(Context *context);

// Takes over the error of a silent context, unless there is one already. Returns false.
bool context_adopt_error(Context *context, const Context *other);

void context_record_error(Context *context, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
void context_record_hint(Context *context, const char *format, ...) PRINTF_LIKE(2);

static inline bool always_false(void) {
    return false;
}

// These record an error and are false, for `return fail(...)`. The first error wins, and so does its hint.
// A message is a lower-case clause with no full stop: the cause. The hint is the way out.
#define fail(context, ...) (context_record_error(context, ERROR_INPUT, __VA_ARGS__), always_false())
#define fail_limit(context, ...) (context_record_error(context, ERROR_LIMIT, __VA_ARGS__), always_false())
#define hint(context, ...) (context_record_hint(context, __VA_ARGS__), always_false())

// Puts a place, such as "words.txt:3: ", before the message of the recorded error. Returns false.
bool context_prefix_error(Context *context, const char *format, ...) PRINTF_LIKE(2);

void context_send(Context *context, MessageKind kind, const char *format, ...) PRINTF_LIKE(3);
#define warn(context, ...) context_send(context, MESSAGE_WARNING, __VA_ARGS__)
#define note(context, ...) context_send(context, MESSAGE_NOTE, __VA_ARGS__)
#define progress(context, ...) context_send(context, MESSAGE_PROGRESS, __VA_ARGS__)

// For the steps of a quick loop, where formatting every report would cost more than the step.
#define progress_at(context, step, ...) ((step) % 4096 == 4095 ? progress(context, __VA_ARGS__) : (void)0)

bool context_answer_alarm(Context *context);

// False, with the error set, after Ctrl-C, a timeout, the memory limit or an exact number that grew too
// large. It costs one load. Arithmetic cannot fail by itself, so call this before trusting its result.
static inline bool keep_going(Context *context) {
    return alarm_current() == ALARM_NONE || context_answer_alarm(context);
}

// The same for the steps of a quick loop. A short one is never stopped, so that it can serve to report an
// error.
static inline bool keep_going_at(Context *context, size_t step) {
    return (uint16_t)step != UINT16_MAX || keep_going(context);
}

// False, with the error set, if `what` (such as "the product") would have more states than the limit.
bool check_state_count(Context *context, size_t count, const char *what);

// The gate for writing a file or starting a program: false, with the error set, under --safe.
// `action` completes "cannot ...", as in "write a file".
bool check_not_safe(Context *context, const char *action);
