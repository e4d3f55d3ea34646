// FLINT and GSL cannot be interrupted, so their long calls run in a child process, which can be killed.

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/rational.h"
#include "runtime/base/solvers/solvers.h"

enum { POLL_MILLISECONDS = 20 };

static pid_t parent; // Set only in the child.

// The child's exit status is its alarm. It also ends once nobody waits for it.
static void leave_if_unwanted(int signal_number) {
    (void)signal_number;
    if (alarm_current() != ALARM_NONE || getppid() != parent)
        _exit((int)alarm_current());
}

static void watch_for_an_end(pid_t waiting) {
    struct timeval period = {.tv_usec = 1000L * POLL_MILLISECONDS};
    struct sigaction action = {.sa_handler = leave_if_unwanted, .sa_flags = SA_RESTART};
    parent = waiting;
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

// The number's own two words, and after those of a long fraction its digits.
static bool write_value(FILE *pipe, Number number) {
    if (fwrite(&number, sizeof number, 1, pipe) != 1)
        return false;
    RationalView view;
    mpq_srcptr value = number_kind(number) == NUMBER_BIG ? rational_view(&view, number) : NULL;
    return value == NULL ||
           (mpz_out_raw(pipe, mpq_numref(value)) > 0 && mpz_out_raw(pipe, mpq_denref(value)) > 0);
}

static bool read_value(FILE *pipe, Number *slot) {
    Number number;
    if (fread(&number, sizeof number, 1, pipe) != 1)
        return false;
    if (number_kind(number) != NUMBER_BIG) {
        number_replace(slot, number);
        return true;
    }
    mpq_t value;
    mpq_init(value);
    if (mpz_inp_raw(mpq_numref(value), pipe) == 0 || mpz_inp_raw(mpq_denref(value), pipe) == 0) {
        mpq_clear(value);
        return false;
    }
    number_replace(slot, number_from_rational(value));
    return true;
}

static _Noreturn void serve(Context *context, int descriptor, Solver solver, const SparseMatrix *matrix,
                            Number *values) {
    Context own = context_silent(context, context->random);
    SolverStatus outcome = solver(&own, matrix, values);
    FILE *pipe = outcome != SOLVER_FAILED ? fdopen(descriptor, "wb") : NULL;
    leave_if_unwanted(0);
    bool written = pipe && fputc(outcome, pipe) != EOF;
    for (size_t i = 0; written && values && i < matrix->size * system_width(matrix); i++)
        written = write_value(pipe, values[i]);
    _exit(written && fclose(pipe) == 0 ? ALARM_NONE : ALARM_MEMORY);
}

static SolverStatus receive(Context *context, FILE *pipe, const SparseMatrix *matrix, Number *values) {
    bool is_exact = values && number_is_exact(values[0]);
    while (poll(&(struct pollfd){.fd = fileno(pipe), .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0) {
        progress(context, "solving %u equations%s", matrix->size,
                 is_exact ? " exactly; float(M) would be quicker" : "");
        if (!keep_going(context))
            return SOLVER_FAILED;
    }
    int outcome = fgetc(pipe);
    bool whole = outcome != EOF;
    for (size_t i = 0; whole && values && i < matrix->size * system_width(matrix); i++)
        whole = keep_going(context) && read_value(pipe, &values[i]);
    return whole && keep_going(context) ? (SolverStatus)outcome : SOLVER_FAILED;
}

// A child that has ended already keeps its status.
static int end_child(pid_t child) {
    int status = 0;
    kill(child, SIGKILL);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

static void explain_silence(Context *context, int status) {
    if (context_failed(context) || !keep_going(context))
        return;
    if (WIFEXITED(status)) {
        alarm_raise(WEXITSTATUS(status) == ALARM_HUGE_NUMBER ? ALARM_HUGE_NUMBER : ALARM_MEMORY);
        keep_going(context);
    } else {
        fail_limit(context, "the system stopped the solver: %s", strsignal(WTERMSIG(status)));
        hint(context, "it may have met a limit on memory or processor time; float(M) needs less of both");
    }
}

static SolverStatus fail_to_start(Context *context) {
    fail_limit(context, "cannot start the solver, which runs as a process of its own: %s", strerror(errno));
    hint(context, "`ulimit -u` and `ulimit -n` limit the processes and the open files");
    return SOLVER_FAILED;
}

SolverStatus solve_in_child(Context *context, Solver solver, const SparseMatrix *matrix, Number *values) {
    int ends[2];
    if (pipe(ends) != 0)
        return fail_to_start(context);
    pid_t waiting = getpid();
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        watch_for_an_end(waiting);
        serve(context, ends[1], solver, matrix, values);
    }
    close(ends[1]);
    FILE *answer = child > 0 ? fdopen(ends[0], "rb") : NULL;
    SolverStatus outcome = answer ? receive(context, answer, matrix, values) : fail_to_start(context);
    int status = child > 0 ? end_child(child) : 0;
    if (answer)
        (void)fclose(answer);
    else
        close(ends[0]);
    if (outcome == SOLVER_FAILED)
        explain_silence(context, status);
    return outcome;
}
