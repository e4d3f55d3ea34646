// Dense exact solving by FLINT. It cannot be interrupted, so all but a small system go to a child process.

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/rational.h"
#include "runtime/base/solvers/solvers.h"

#include <flint/fmpq_mat.h>

// In the units of estimated_work(): about a twentieth of a second, and about a minute.
static const double MOST_WORK_IN_PLACE = 1e8;
static const double MOST_WORK = 1e12;

// The answer has about as many bits as the rows together. Lifting takes a product of the matrix and a vector
// for every word of them, and each unknown then needs a rational reconstruction.
static double estimated_work(const SparseMatrix *matrix, const Number *values) {
    double bits = 0;
    double value_bits = 0;
    for (uint32_t row = 0; row < matrix->size; row++) {
        double longest = 8;
        FOR_EACH_ENTRY(entry, matrix, row)
            longest = fmax(longest, (double)number_bits(matrix->entries.items[entry]));
        bits += longest;
        value_bits = fmax(value_bits, (double)number_bits(values[row]));
    }
    double size = matrix->size;
    bits += value_bits;
    return size * bits * (size + bits / 100);
}

static void set_entry(fmpq *entry, Number number) {
    RationalView view;
    fmpq_set_mpq(entry, rational_view(&view, number));
}

static Outcome solve_in_place(const SparseMatrix *matrix, Number *values) {
    fmpq_mat_t system;
    fmpq_mat_t right;
    fmpq_mat_t solution;
    fmpq_mat_init(system, matrix->size, matrix->size);
    fmpq_mat_init(right, matrix->size, 1);
    fmpq_mat_init(solution, matrix->size, 1);
    for (uint32_t row = 0; row < matrix->size; row++) {
        FOR_EACH_ENTRY(entry, matrix, row)
            set_entry(fmpq_mat_entry(system, row, matrix->columns.items[entry]),
                      matrix->entries.items[entry]);
        fmpq_sub_si(fmpq_mat_entry(system, row, row), fmpq_mat_entry(system, row, row), 1);
        set_entry(fmpq_mat_entry(right, row, 0), values[row]);
    }
    fmpq_mat_neg(right, right);
    bool solved = fmpq_mat_solve_dixon(solution, system, right);
    for (uint32_t row = 0; solved && row < matrix->size; row++) {
        mpq_t value;
        mpq_init(value);
        fmpq_get_mpq(value, fmpq_mat_entry(solution, row, 0));
        number_replace(&values[row], number_from_rational(value));
    }
    fmpq_mat_clear(system);
    fmpq_mat_clear(right);
    fmpq_mat_clear(solution);
    // Its caches would otherwise count against the memory limit for good.
    flint_cleanup();
    return solved ? SOLVED : UNSOLVABLE;
}

// Writes the alarm and the outcome, then each numerator and denominator.
static _Noreturn void serve(int descriptor, const SparseMatrix *matrix, Number *values) {
    Outcome outcome = solve_in_place(matrix, values);
    FILE *pipe = fdopen(descriptor, "wb");
    if (pipe == NULL)
        _exit(1);
    fputc(alarm_current(), pipe);
    fputc(outcome, pipe);
    for (uint32_t row = 0; row < matrix->size; row++) {
        RationalView view;
        mpq_srcptr value = rational_view(&view, values[row]);
        mpz_out_raw(pipe, mpq_numref(value));
        mpz_out_raw(pipe, mpq_denref(value));
    }
    _exit(fclose(pipe) != 0);
}

static bool read_value(FILE *pipe, Number *number) {
    mpq_t value;
    mpq_init(value);
    if (mpz_inp_raw(mpq_numref(value), pipe) == 0 || mpz_inp_raw(mpq_denref(value), pipe) == 0) {
        mpq_clear(value);
        return false;
    }
    number_replace(number, number_from_rational(value));
    return true;
}

static Outcome receive(Context *context, FILE *pipe, Number *values, uint32_t size) {
    enum { POLL_MILLISECONDS = 50 };
    while (poll(&(struct pollfd){.fd = fileno(pipe), .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0) {
        progress(context, "solving %u equations exactly; float(M) would be quicker", size);
        if (!keep_going(context))
            return FAILED;
    }
    int alarm = fgetc(pipe);
    int outcome = fgetc(pipe);
    bool whole = outcome != EOF;
    for (uint32_t row = 0; whole && row < size; row++)
        whole = read_value(pipe, &values[row]);
    // A child that dies without an answer has run out of memory.
    alarm_raise(whole ? (Alarm)alarm : ALARM_MEMORY);
    return keep_going(context) ? (Outcome)outcome : FAILED;
}

static Outcome fail_to_start(Context *context) {
    fail_limit(context, "cannot start the exact solver: %s", strerror(errno));
    return FAILED;
}

static Outcome solve_in_child(Context *context, const SparseMatrix *matrix, Number *values) {
    int ends[2];
    if (pipe(ends) != 0)
        return fail_to_start(context);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        serve(ends[1], matrix, values);
    }
    close(ends[1]);
    FILE *answer = child > 0 ? fdopen(ends[0], "rb") : NULL;
    Outcome outcome = answer ? receive(context, answer, values, matrix->size) : fail_to_start(context);
    if (answer)
        fclose(answer);
    else
        close(ends[0]);
    if (child > 0 && kill(child, SIGKILL) == 0)
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
        }
    return outcome;
}

Outcome solve_exactly(Context *context, const SparseMatrix *matrix, Number *values) {
    double work = estimated_work(matrix, values);
    if (work <= MOST_WORK_IN_PLACE)
        return solve_in_place(matrix, values);
    if (work <= MOST_WORK)
        return solve_in_child(context, matrix, values);
    fail_limit(context, "an exact answer needs %u equations solved together, which would take too long",
               matrix->size);
    hint(context, "use floats instead: float(M) converts a model");
    return FAILED;
}
