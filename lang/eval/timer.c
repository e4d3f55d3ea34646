#include "lang/eval/timer.h"

#include <math.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#include "runtime/base/alarm.h"

double timer_set(double seconds) {
    int64_t microseconds = (int64_t)ceil(fmin(seconds, 1e9) * 1e6);
    struct itimerval before = {0};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              &before);
    return (double)before.it_value.tv_sec + (double)before.it_value.tv_usec * 1e-6;
}

double steady_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// The clock is read first, so that the deadline is never later than the signal that stands for it.
InnerTimer inner_timer_start(double seconds) {
    double now = steady_seconds();
    double left = timer_set(0);
    if (alarm_current() == ALARM_TIMEOUT)
        return (InnerTimer){now};
    timer_set(left > 0 ? fmin(left, seconds) : seconds);
    return (InnerTimer){left > 0 ? now + left : INFINITY};
}

void inner_timer_stop(const InnerTimer *timer) {
    timer_set(0);
    double left = timer->outer_deadline - steady_seconds();
    if (left <= 0) {
        alarm_raise(ALARM_TIMEOUT);
        return;
    }
    alarm_lower(ALARM_TIMEOUT);
    if (isfinite(left))
        timer_set(left);
}
