// Memory, threads, sorting and the solvers' child process.

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "runtime/base/number_text.h"
#include "runtime/base/parallel.h"
#include "runtime/base/solvers/solvers.h"
#include "runtime/base/sort.h"
#include "runtime/base/system.h"
#include "runtime/base/unicode.h"
#include "tests/unit/support.h"

typedef struct {
    char text[256];
} Path;

static Path inside(const char *folder, const char *name) {
    Path path;
    CHECK(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < (int)sizeof path.text);
    return path;
}

static void write_file(Path path, const char *text) {
    FILE *file = fopen(path.text, "w");
    REQUIRE(file != NULL);
    CHECK(fputs(text, file) >= 0);
    CHECK(fclose(file) == 0);
}

TEST(the_lowest_limit_of_the_control_groups_counts) {
    static const char *const entries[][2] = {
        {"a"},
        {"a/b"},
        {"memory"},
        {"a/memory.max", "3000\n"},
        {"a/b/memory.max", "max\n"},
        {"memory.max", "5000\n"},
        {"memory/memory.limit_in_bytes", "2000\n"},
        {"groups", ""},
    };
    static const struct {
        const char *groups;
        size_t limit;
    } cases[] = {
        {"0::/a/b\n", 3000},
        {"0::/\n", 5000},
        {"5:cpu:/a\n4:memory:/hidden/from/us\n0::/a\n", 2000},
        {"5:cpu:/a\n", SIZE_MAX},
        {"nonsense\n\n", SIZE_MAX},
    };
    char root[] = "/tmp/pfa-groups-XXXXXX";
    REQUIRE(mkdtemp(root) != NULL);
    CHECK(control_group_memory(inside(root, "groups").text, root) == SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (entries[i][1])
            write_file(inside(root, entries[i][0]), entries[i][1]);
        else
            CHECK(mkdir(inside(root, entries[i][0]).text, S_IRWXU) == 0);
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(inside(root, "groups"), cases[i].groups);
        CHECK(control_group_memory(inside(root, "groups").text, root) == cases[i].limit);
    }
    for (size_t i = COUNT_OF(entries); i-- > 0;)
        CHECK(remove(inside(root, entries[i][0]).text) == 0);
    CHECK(remove(root) == 0);
}

// Raises the alarm when the countdown ends.
static int compare_counting(const void *a, const void *b, void *countdown) {
    if (--*(long *)countdown == 0)
        alarm_raise(ALARM_INTERRUPT);
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

TEST(a_long_sort_can_be_stopped_and_loses_no_item) {
    enum { COUNT = 140001 };
    SCOPED_MEMORY uint32_t *items = ALLOCATE(context, COUNT, uint32_t);
    for (uint32_t i = 0; i < COUNT; i++)
        items[i] = i;
    random_shuffle(&context->random, items, COUNT);
    SCOPED_MEMORY uint32_t *again = duplicate(context, items, COUNT, sizeof *items);
    long countdown = 0;
    CHECK(sort_items(context, items, COUNT, sizeof *items, compare_counting, &countdown));
    countdown = -countdown - COUNT / 2;
    CHECK(!sort_items(context, again, COUNT, sizeof *items, compare_counting, &countdown) && countdown == 0);
    CHECK_ERROR("interrupted");
    alarm_clear();
    indices_sort(again, COUNT);
    size_t misplaced = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        misplaced += items[i] != i || again[i] != i;
    CHECK(misplaced == 0);
}

static bool exhaust_memory_or_wait(Context *context, size_t index, void *data) {
    (void)data;
    if (index == 0)
        return fail_out_of_memory(context);
    while (keep_going(context))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return false;
}

TEST(a_task_that_runs_out_of_memory_stops_the_others) {
    context->limits.threads = 3;
    CHECK(!parallel_for(context, 3, exhaust_memory_or_wait, NULL));
    CHECK_ERROR("out of memory");
    CHECK(alarm_current() == ALARM_NONE);
}

static SolverStatus never_end(Context *context, const SparseMatrix *matrix, Number *values) {
    (void)context, (void)matrix, (void)values;
    while (pause() < 0) {
    }
    return SOLVED;
}

static SolverStatus overspend(Context *context, const SparseMatrix *matrix, Number *values) {
    memory_set_limit(0);
    values[0] = number_power(number_integer(3), 1000);
    return never_end(context, matrix, values);
}

static SolverStatus grow_huge(Context *context, const SparseMatrix *matrix, Number *values) {
    (void)context, (void)matrix;
    values[0] = number_power(number_integer(3), INT32_MAX);
    return SOLVED;
}

static SolverStatus get_killed(Context *context, const SparseMatrix *matrix, Number *values) {
    (void)raise(SIGKILL);
    return never_end(context, matrix, values);
}

static void interrupt_at_progress(void *data, MessageKind kind, const char *text) {
    (void)data, (void)kind, (void)text;
    alarm_raise(ALARM_INTERRUPT);
}

static void check_child_fails(Context *context, Solver solver, const char *error) {
    Number value = {0};
    CHECK(solve_in_child(context, solver, &(SparseMatrix){1}, &value) == SOLVER_FAILED);
    CHECK_ERROR(error);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

TEST(a_solver_in_a_child_process_says_why_it_ended_and_is_gone) {
    check_child_fails(context, overspend, "out of memory");
    check_child_fails(context, grow_huge, "million digits");
    check_child_fails(context, get_killed, "the system stopped");
    context->listener.receive = interrupt_at_progress;
    check_child_fails(context, never_end, "interrupted");
    alarm_clear();
}

// Orphans itself.
static SolverStatus kill_parent(Context *context, const SparseMatrix *matrix, Number *values) {
    kill(getppid(), SIGKILL);
    return never_end(context, matrix, values);
}

// The pipe ends only when the solver, which inherits it, is gone.
TEST(a_solver_does_not_outlive_its_parent) {
    enum { MILLISECONDS_ALLOWED = 300000 };
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    pid_t parent = fork();
    if (parent == 0)
        _exit((int)solve_in_child(context, kill_parent, &(SparseMatrix){1}, NULL));
    close(ends[1]);
    int status = 0;
    CHECK(waitpid(parent, &status, 0) == parent && WIFSIGNALED(status));
    CHECK(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, MILLISECONDS_ALLOWED) == 1);
    close(ends[0]);
}

static SolverStatus give_each_kind(Context *context, const SparseMatrix *matrix, Number *values) {
    (void)context, (void)matrix;
    values[0] = number_ratio(-2, 3);
    values[1] = number_wide(0.75, -5000);
    values[2] = number_power(values[0], 101);
    return STALLED;
}

TEST(a_child_process_hands_back_every_kind_of_number) {
    SCOPED_NUMBERS Number *received = numbers_create(context, 3);
    SCOPED_NUMBERS Number *expected = numbers_create(context, 3);
    CHECK(solve_in_child(context, give_each_kind, &(SparseMatrix){3}, received) ==
          give_each_kind(context, NULL, expected));
    for (size_t i = 0; i < 3; i++)
        CHECK_NUMBER(received[i], expected[i]);
}

TEST(a_remote_float_is_read_as_its_exact_value_rounds) {
    FOR_EACH_SEED(seed, 200) {
        SCOPED(Text) text = {0};
        text_printf(&text, "%s%.17fe%s%u", seed % 3 ? "" : "-", random_uniform(&context->random),
                    seed % 2 ? "-" : "", 990 + seed * 37);
        SCOPED_NUMBER Number exact = {0};
        Number rounded = {0};
        REQUIRE(number_parse(text.bytes, text.length, &exact) &&
                number_parse_float(text.bytes, text.length, &rounded));
        CHECK_NUMBER(rounded, number_to_float(exact));
    }
    Number remote = {0};
    REQUIRE(number_parse_float("-2.5e-999999999", strlen("-2.5e-999999999"), &remote));
    CHECK_SHOWN(remote, "-2.5e-999999999");
}

TEST(normalizing_keeps_an_old_hangul_vowel) {
    const char *text = "\u11A7\uAC00\u11A7\u11A7\u1100\u1161\u11A7e\u0301\uAC00\u11A8\uAC00\u11A7";
    const char *expected = "\u11A7\uAC00\u11A7\u11A7\uAC00\u11A7\u00E9\uAC01\uAC00\u11A7";
    SCOPED(Text) normal = {0};
    REQUIRE(unicode_append_normalized(context, &normal, text, strlen(text)));
    CHECK(strcmp(text_string(&normal), expected) == 0);
}

TEST(a_heap_of_marks_is_refused) {
    SCOPED(Text) text = {0};
    SCOPED(Text) normal = {0};
    for (int i = 0; i < 100; i++)
        text_append(&text, "\u0301\u0323");
    CHECK(unicode_append_normalized(context, &normal, text.bytes, text.length));
    text_append(&text, "\u0301");
    CHECK(!unicode_append_normalized(context, &normal, text.bytes, text.length));
    CHECK_ERROR("combining marks");
}
