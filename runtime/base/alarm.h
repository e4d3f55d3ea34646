// The reason why work must stop now. It is global because signal handlers and GMP's allocator hooks, which
// raise it, are given no context; keep_going() turns it into an ordinary error.
#pragma once

#include <stdatomic.h>

typedef enum { ALARM_NONE, ALARM_HUGE_NUMBER, ALARM_MEMORY, ALARM_TIMEOUT, ALARM_INTERRUPT } Alarm;

extern atomic_int alarm_state;

Alarm alarm_examine(void) __attribute__((cold));

static inline Alarm alarm_current(void) {
    return atomic_load_explicit(&alarm_state, memory_order_relaxed) == ALARM_NONE ? ALARM_NONE
                                                                                  : alarm_examine();
}

// Safe in a signal handler. A later entry of Alarm replaces an earlier one, never the reverse.
void alarm_raise(Alarm alarm);

// Lowers the alarm if it is the given one.
void alarm_lower(Alarm alarm);

// An interrupt or a timeout stays raised, so that no caller can swallow it, until the front end calls this.
void alarm_clear(void);

// Where there are no signals and no threads, as in a browser: the function is called every so often, to raise
// an alarm.
void alarm_watch(void (*poll)(void));

// For tests: after `checks` more looks at the alarm, the next finds an interrupt. alarm_clear() turns this
// off. Gives the count that was left from the last call, which is negative if the interrupt came.
long alarm_interrupt_after(long checks);
