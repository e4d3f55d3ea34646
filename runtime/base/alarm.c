#include "runtime/base/alarm.h"

atomic_int alarm_state = ALARM_NONE;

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
