// The work may be inside a long call of a library when a signal comes, so the handlers do the writing. They
// may not use stdio or wait for a lock: one that finds the buffer in use leaves it to the next tick.
#include "lang/front/standard_output.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/system.h"

// After a signal to end, a reader that takes nothing is given a second.
enum { BUFFER_SIZE = 1 << 16, TICK_NANOSECONDS = 50 * 1000 * 1000, MAX_TICKS_TO_END = 20 };

// What `timeout`, a closed terminal, `ulimit -t` and batch schedulers send.
static const int ending_signals[] = {SIGTERM, SIGHUP, SIGXCPU, SIGQUIT, SIGUSR1, SIGUSR2};

static struct {
    atomic_bool is_in_use; // It guards the next four.
    char bytes[BUFFER_SIZE];
    size_t start, end;
    int failure; // The errno of a write that nobody has been told of.
    bool is_ticking;
    atomic_int ending_signal, ticks_since_ending;
    bool is_buffered;
    pid_t owner; // A forked solver has a copy of the buffer, which it must not write.
} output;

void die_of_signal(int signal_number) {
    if (signal(signal_number, SIG_DFL) != SIG_ERR)
        (void)raise(signal_number);
}

static void set_ticking(bool ticks) {
    ticker_set(ticks ? TICK_NANOSECONDS : 0);
}

static bool write_waiting(void) {
    while (output.start < output.end) {
        ssize_t count = write(STDOUT_FILENO, output.bytes + output.start, output.end - output.start);
        if (count < 0)
            return false;
        output.start += (size_t)count;
    }
    output.start = output.end = 0;
    return true;
}

static void write_and_give_back(void) {
    int saved = errno;
    if (!output.failure && !write_waiting() && errno != EINTR)
        output.failure = errno;
    if (output.is_ticking && (output.end == 0 || output.failure)) {
        output.is_ticking = false;
        set_ticking(false);
    }
    if (output.ending_signal)
        die_of_signal(output.ending_signal);
    errno = saved;
    output.is_in_use = false;
}

static void write_unless_in_use(void) {
    if (!atomic_exchange(&output.is_in_use, true))
        write_and_give_back();
}

static void tick(int signal_number) {
    (void)signal_number;
    if (output.ending_signal && ++output.ticks_since_ending > MAX_TICKS_TO_END)
        die_of_signal(output.ending_signal);
    if (getpid() == output.owner)
        write_unless_in_use();
}

static void end_after_writing(int signal_number) {
    if (getpid() != output.owner)
        die_of_signal(signal_number);
    output.ending_signal = signal_number;
    set_ticking(true);
    write_unless_in_use();
}

// A tick must be able to interrupt a handler whose write is stuck. SIGURG is otherwise ignored, and unused.
void standard_output_start(void) {
    output.is_buffered = !isatty(STDOUT_FILENO) && ticker_create(SIGURG);
    if (!output.is_buffered)
        return;
    output.owner = getpid();
    struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART | SA_NODEFER};
    sigaction(SIGURG, &action, NULL);
    action.sa_handler = end_after_writing;
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++) {
        struct sigaction before;
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
}

static void take_buffer(void) {
    while (atomic_exchange(&output.is_in_use, true))
        sched_yield();
}

static bool give_buffer_back(bool written) {
    if (output.failure) {
        errno = output.failure;
        written = false;
    }
    if (!written) {
        output.start = output.end = 0;
        output.failure = 0;
    }
    if (output.end > 0 && !output.is_ticking) {
        output.is_ticking = true;
        set_ticking(true);
    }
    output.is_in_use = false;
    if (output.ending_signal)
        write_unless_in_use();
    return written;
}

bool standard_output_write(const char *bytes, size_t length) {
    take_buffer();
    bool written = true;
    for (size_t size = 0; written && length > 0; bytes += size, length -= size) {
        size = length < BUFFER_SIZE ? length : BUFFER_SIZE;
        written = size <= BUFFER_SIZE - output.end || write_waiting();
        if (written) {
            memcpy(output.bytes + output.end, bytes, size);
            output.end += size;
        }
    }
    return give_buffer_back(written && (output.is_buffered || write_waiting()));
}

bool standard_output_flush(void) {
    take_buffer();
    return give_buffer_back(write_waiting());
}

void standard_output_hurry(void) {
    take_buffer();
    write_and_give_back();
}
