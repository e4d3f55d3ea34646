// pfa in WebAssembly. This stands in for the files that need a system: those that start programs and
// processes, keep time and grow the stack. source/machine.ts is the other side.
#include <setjmp.h>
#include <sys/time.h>

#include "lang/eval/stack.h"
#include "lang/eval/timer.h"
#include "lang/front/repl.h"
#include "lang/front/server.h"
#include "runtime/base/solvers/solvers.h"
#include "runtime/formats/program.h"

// The linter reads this file as code for the machine that it runs on.
#ifdef __wasm__
#define IMPORTED(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define IMPORTED(name)
#endif
#define EXPORTED __attribute__((used))

// Whether the user has pressed Stop. The page may take its turn meanwhile.
IMPORTED(should_stop) int host_should_stop(void);

// Has Graphviz draw, and gives the length of the result, or minus that of its complaint. The next takes that
// text.
IMPORTED(draw) int host_draw(const char *format, const char *source, size_t length);
IMPORTED(take_drawing) void host_take_drawing(char *room);

EXPORTED bool web_start(int output);
EXPORTED void web_answer(char *line);

static const double SECONDS_BETWEEN_POLLS = 0.05;

// The browser's own stack is small and cannot be seen from here. This much of ours is about 1,000 simple
// calls. Deeper expressions may overflow the browser's first, which the page makes an error too.
enum { STACK_BUDGET = 1200 << 10 };

// A page has 2 GB at most, of which growing a block may need twice its size.
enum { MEMORY_LIMIT = 1 << 30 };

static double deadline = INFINITY;
static jmp_buf *solver_exit;

static void poll_host(void) {
    static double next_poll;
    double now = steady_seconds();
    if (now >= deadline) {
        deadline = INFINITY;
        alarm_raise(ALARM_TIMEOUT);
    }
    if (now >= next_poll) {
        if (host_should_stop())
            alarm_raise(ALARM_INTERRUPT);
        next_poll = steady_seconds() + SECONDS_BETWEEN_POLLS;
    }
    if (solver_exit && alarm_state >= ALARM_TIMEOUT)
        longjmp(*solver_exit, 1);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
int setitimer(int which, const struct itimerval *wanted, struct itimerval *before) {
    (void)which;
    double now = steady_seconds();
    double left = isfinite(deadline) ? fmax(deadline - now, 1e-6) : 0;
    double seconds = (double)wanted->it_value.tv_sec + (double)wanted->it_value.tv_usec * 1e-6;
    *before = (struct itimerval){.it_value = {(time_t)left, (suseconds_t)ceil(fmod(left, 1) * 1e6)}};
    deadline = seconds > 0 ? now + seconds : INFINITY;
    return 0;
}

// FLINT is left from within its allocator, and what it holds then is lost.
SolverStatus solve_in_child(Context *context, Solver solver, const SparseMatrix *matrix, Number *values) {
    jmp_buf exit_point;
    volatile SolverStatus status = SOLVER_FAILED;
    progress(context, "solving %u equations", matrix->size);
    if (setjmp(exit_point) == 0) {
        solver_exit = &exit_point;
        status = solver(context, matrix, values);
    }
    solver_exit = NULL;
    return keep_going(context) ? status : SOLVER_FAILED;
}

bool can_run(const Context *context, const char *program) {
    return !context->limits.safe && strcmp(program, "dot") == 0;
}

bool run_command(Context *context, Command command, Slice input, Text *output) {
    const char *name = command.arguments[0];
    if (!check_not_safe(context, "start a program"))
        return false;
    if (strcmp(name, "dot") != 0 || strcmp(command.arguments[1], "-Tpng") == 0 ||
        strcmp(command.arguments[1], "-Tpdf") == 0)
        return fail(context, "this needs the program %s, which a browser does not have", name) ||
               hint(context, "a picture can be .svg or .tex, and a handout .html or .tex");
    int length = host_draw(command.arguments[1] + strlen("-T"), input.text, input.length);
    char *room = text_reserve(output, (size_t)(length < 0 ? -length : length));
    if (!text_check(context, output))
        return false;
    host_take_drawing(room);
    if (length < 0)
        return fail(context, "Graphviz failed: %.*s", -length, room);
    output->length += (size_t)length;
    room[length] = '\0';
    return true;
}

bool launch_program(Context *context, const char *const *arguments) {
    (void)context;
    (void)arguments;
    return false;
}

uintptr_t find_stack_floor(void) {
    return (uintptr_t)__builtin_frame_address(0) - STACK_BUDGET;
}

// These two serve main(), through which the tests run scripts.
int run_with_deep_stack(int (*function)(int count, char **words), int count, char **words) {
    alarm_watch(poll_host);
    return function(count, words);
}

void run_repl(Session *session) {
    fail(session->context, "there is no terminal in a browser");
}

static Server server;

bool web_start(int output) {
    static Context context;
    static Session session;
    static char *no_arguments[1];
    static Options options = {ACTION_JSON, .arguments = no_arguments};
    memory_start();
    memory_set_limit(MEMORY_LIMIT);
    context = context_default();
    if (!session_start(&session, &context, &options))
        return false;
    server_start(&server, &session, NULL, output);
    server.replier.adds_tikz = true;
    alarm_watch(poll_host);
    return true;
}

void web_answer(char *line) {
    server_answer(&server, &(Text){line, strlen(line)});
}
