// Time limits, on the one timer that the process has. The front end turns its signal into the alarm.
#pragma once

// Sets the timer, or with 0 stops it. Gives the seconds that it had left, or 0 if it was not running.
double timer_set(double seconds);

// Seconds on a steady clock.
double steady_seconds(void);

// A limit inside whatever limit is running already.
typedef struct {
    double outer_deadline; // On the steady clock; infinite if there is none.
} InnerTimer;

InnerTimer inner_timer_start(double seconds);

// Gives the timer back to the outer limit. The timeout alarm then stays raised only if that has run out too.
void inner_timer_stop(const InnerTimer *timer);
