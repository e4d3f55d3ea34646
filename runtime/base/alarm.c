#include "runtime/base/alarm.h"

// The states in which every look at the alarm comes here. They lie below every alarm, so any of them replaces
// these.
enum { COUNTING = -1, WATCHING = -2 };

// A look takes from a nanosecond's work to some milliseconds', and reading a clock takes a hundred
// nanoseconds.
enum { LOOKS_BETWEEN_POLLS = 64 };

atomic_int alarm_state = ALARM_NONE;
static atomic_long checks_before_interrupt;
static void (*poll_for_alarm)(void);

static int resting_state(void) {
    return poll_for_alarm ? WATCHING : ALARM_NONE;
}

Alarm alarm_examine(void) {
    static unsigned looks;
    if (poll_for_alarm && ++looks % LOOKS_BETWEEN_POLLS == 0)
        poll_for_alarm();
    if (atomic_load(&alarm_state) == COUNTING && checks_before_interrupt-- == 0)
        alarm_raise(ALARM_INTERRUPT);
    int state = atomic_load(&alarm_state);
    return state < ALARM_NONE ? ALARM_NONE : (Alarm)state;
}

void alarm_watch(void (*poll)(void)) {
    poll_for_alarm = poll;
    alarm_clear();
}

long alarm_interrupt_after(long checks) {
    atomic_store(&alarm_state, COUNTING);
    return atomic_exchange(&checks_before_interrupt, checks);
}

void alarm_raise(Alarm alarm) {
    int current = atomic_load(&alarm_state);
    while (current < (int)alarm && !atomic_compare_exchange_weak(&alarm_state, &current, (int)alarm)) {
    }
}

void alarm_lower(Alarm alarm) {
    int expected = (int)alarm;
    atomic_compare_exchange_strong(&alarm_state, &expected, resting_state());
}

void alarm_clear(void) {
    atomic_store(&alarm_state, resting_state());
}
