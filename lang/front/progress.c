#include "lang/front/progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lang/eval/timer.h"
#include "lang/show/wrap.h"
#include "runtime/base/unicode.h"

static const double QUIET_SECONDS = 1, REDRAW_SECONDS = 0.1, LOG_SECONDS = 10, STALE_SECONDS = 3;

// There is one terminal, so there is one of these.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t ticker;
    bool is_ticking, is_terminal, is_shown;
    double began, next_draw, reported;
    char text[MESSAGE_SIZE];
} line = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

// A line that wrapped could not be wiped, so it is cut to the terminal's width.
static int fitting_length(const char *text) {
    enum { USUAL_COLUMNS = 80, TIME_COLUMNS = 12 };
    size_t columns = terminal_columns(STDERR_FILENO);
    if (columns <= TIME_COLUMNS)
        columns = USUAL_COLUMNS;
    return (int)unicode_valid_length(text, strnlen(text, columns - TIME_COLUMNS));
}

static void draw(double time) {
    if (time < line.next_draw)
        return;
    const char *text = time - line.reported < STALE_SECONDS ? line.text : "working; Ctrl-C stops it";
    if (line.is_terminal)
        (void)fprintf(stderr, "\r%.*s (%.0f s)\033[K", fitting_length(text), text, time - line.began);
    else
        (void)fprintf(stderr, "%s (%.0f s)\n", text, time - line.began);
    line.is_shown = line.is_terminal;
    line.next_draw = time + (line.is_terminal ? REDRAW_SECONDS : LOG_SECONDS);
}

static void *tick(void *unused) {
    pthread_mutex_lock(&line.lock);
    while (line.is_ticking) {
        draw(steady_seconds());
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        pthread_cond_timedwait(&line.ended, &line.lock, &deadline);
    }
    pthread_mutex_unlock(&line.lock);
    return unused;
}

// The ticker takes no signals, so that Ctrl-C interrupts a wait of the thread that works.
static void start_ticker(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    line.is_ticking = true;
    if (pthread_create(&line.ticker, NULL, tick, NULL) != 0)
        line.is_ticking = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_begin(bool ticks) {
    const char *terminal = getenv("TERM");
    line.is_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    line.began = steady_seconds();
    line.reported = line.began - STALE_SECONDS;
    line.next_draw = line.began + (line.is_terminal ? QUIET_SECONDS : LOG_SECONDS);
    if (ticks && line.is_terminal)
        start_ticker();
}

void progress_report(const char *text) {
    pthread_mutex_lock(&line.lock);
    (void)snprintf(line.text, sizeof line.text, "%s", text);
    line.reported = steady_seconds();
    draw(line.reported);
    pthread_mutex_unlock(&line.lock);
}

void progress_pause(void) {
    pthread_mutex_lock(&line.lock);
    if (line.is_shown)
        (void)fputs("\r\033[K", stderr);
    line.is_shown = false;
}

// Work that keeps printing shows its progress by itself.
void progress_resume(void) {
    if (line.is_terminal)
        line.next_draw = steady_seconds() + QUIET_SECONDS;
    pthread_mutex_unlock(&line.lock);
}

void progress_end(void) {
    progress_pause();
    bool was_ticking = line.is_ticking;
    line.is_ticking = false;
    pthread_cond_signal(&line.ended);
    progress_resume();
    if (was_ticking)
        pthread_join(line.ticker, NULL);
}
