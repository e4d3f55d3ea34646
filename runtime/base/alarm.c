#include "runtime/base/alarm.h"

// The state while a test counts the checks. It lies below every alarm, so any of them replaces it.
enum { COUNTING = -1 };

atomic_int alarm_state = ALARM_NONE;
static atomic_long checks_before_interrupt;

Alarm alarm_examine(void) {
    if (atomic_load(&alarm_state) == COUNTING && checks_before_interrupt-- == 0)
        alarm_raise(ALARM_INTERRUPT);
    int state = atomic_load(&alarm_state);
    return state == COUNTING ? ALARM_NONE : (Alarm)state;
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
    atomic_compare_exchange_strong(&alarm_state, &expected, ALARM_NONE);
}

void alarm_clear(void) {
    atomic_store(&alarm_state, ALARM_NONE);
}
