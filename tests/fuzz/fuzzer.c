// Every libFuzzer target in one program; $FUZZ_TARGET picks one. The target "language" runs its input as a
// script in safe mode. Any other is a function of targets.pfa, which finds its input in the file "input".
//
// Besides what the sanitizers see, these are findings: a failure with no message, an error with no failure,
// text that is not UTF-8, memory that stays allocated, work that an interrupt does not stop, and for
// targets.pfa any error that it lets through, or taking long at all.

// With counters of its own, this file would rename the two ends that it declares below, and libFuzzer would
// then see no coverage at all.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("coverage"))), apply_to = function)
#endif

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include <flint/flint.h>

#include "lang/eval/library.h"
#include "lang/eval/program.h"
#include "lang/show/show.h"
#include "runtime/base/unicode.h"

#define TOPIC(name) extern const Topic name;
#include "lang/builtins/topics.def"
#undef TOPIC

static const Topic *const topics[] = {
#define TOPIC(name) &(name),
#include "lang/builtins/topics.def"
#undef TOPIC
    NULL};

enum { MAX_STATES = 2000, MAX_MEMORY = 16 << 20, FAILING_ALLOCATIONS = 600 };

// In microseconds of CPU time, so that a busy machine makes no finding.
enum { SCRIPT_TIME = 50000, PATIENCE_SECONDS = 10 };

static Context context;
static Interpreter interpreter;
static Value target; // FAILED for the language.

static void require(bool holds, const char *finding) {
    if (holds)
        return;
    (void)fprintf(stderr, "FINDING: %s\n%s\n", finding, context.error.message);
    abort();
}

static void require_text(const char *text, size_t length) {
    require(unicode_valid_length(text, length) == length, "the text for the user is not UTF-8");
}

static bool check_output(void *data, Context *unused, const char *text, size_t length) {
    (void)data, (void)unused;
    require_text(text, length);
    return true;
}

static bool check_echo(void *data, Context *own, Value value) {
    SCOPED(Text) text = {0};
    return show_value(own, &text, value, SHOW_ECHOED) && check_output(data, own, text.bytes, text.length);
}

static void check_message(void *data, MessageKind kind, Place place, const char *text) {
    (void)data, (void)kind, (void)place;
    require_text(text, strlen(text));
}

static void on_signal(int number) {
    if (number == SIGPROF && (!is_failed(target) || alarm_current() == ALARM_INTERRUPT))
        abort();
    alarm_raise(number == SIGPROF ? ALARM_INTERRUPT : ALARM_TIMEOUT);
}

// A run that has used up its CPU time ends as libFuzzer does on this other signal, with its statistics.
static void on_cpu_limit(int number) {
    (void)number, (void)raise(SIGUSR1);
}

static void start_interpreter(void) {
    context = context_default();
    context.limits = (Limits){MAX_STATES, 1};
    Console console = {check_output, check_echo, NULL, check_message, NULL};
    require(interpreter_start(&interpreter, &context, console, topics), "the interpreter does not start");
    for (const LibraryFile *file = library_files; file->path; file++)
        require(library_load(&interpreter, scope_lookup(interpreter.library, file->names).function),
                file->path);
}

// One input in four has an allocation fail, so that the paths out of an error are tried too.
static void start_limits(const uint8_t *data, size_t size, struct timeval time) {
    uint64_t hash = hash_bytes(data, size);
    memory_fail_after(hash % 4 == 0 ? (long)(hash / 4 % FAILING_ALLOCATIONS) : -1);
    memory_set_limit(memory_in_use() + MAX_MEMORY);
    setitimer(ITIMER_PROF, &(struct itimerval){{PATIENCE_SECONDS}, time}, NULL);
}

static void check_result(Value result) {
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    memory_fail_after(-1);
    memory_set_limit(SIZE_MAX);
    require(!is_failed(result) || context.error.message[0] != '\0', "a failure has no message");
    require(is_failed(result) || !context_failed(&context), "an error was recorded, and then passed over");
    SCOPED(Text) error = {0};
    if (is_failed(result))
        interpreter_append_error(&interpreter, &error, false);
    require_text(error.bytes, error.length);
    value_release(result);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker names the ends of libFuzzer's counters.
extern char __start___sancov_cntrs[], __stop___sancov_cntrs[];

// Without its coverage an interrupted script stays out of the corpus, so little time goes to endless loops.
static void forget_coverage(void) {
    for (volatile char *counter = __start___sancov_cntrs; counter < __stop___sancov_cntrs; counter++)
        *counter = 0;
}
// NOLINTEND(bugprone-reserved-identifier)

// Reading the standard library takes longer than most scripts, so they share it and own only what they add.
static void run_script(const uint8_t *data, size_t size) {
    Context first_context = context;
    Interpreter first_interpreter = interpreter;
    context.limits.safe = true;
    interpreter.programs = NULL;
    interpreter.newest_scope = NULL;
    interpreter.scope = interpreter_new_scope(&interpreter);
    start_limits(data, size, (struct timeval){0, SCRIPT_TIME});
    Program *program = program_parse(&interpreter, "script", (const char *)data, size);
    check_result(program ? program_run(&interpreter, program, true) : FAILED);
    interpreter_clear(&interpreter);
    interpreter = first_interpreter;
    context = first_context;
}

static void run_target(const uint8_t *data, size_t size) {
    // Replacing a file waits for the disk, and making one does not.
    (void)remove("copy"), (void)remove("copy.gz"), (void)remove("copy.syms"), (void)remove("input");
    FILE *file = fopen("input", "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "the input cannot be written");
    Value variant = count_value(size);
    start_limits(data, size, (struct timeval){PATIENCE_SECONDS});
    check_result(call_function(&interpreter, target, &variant, 1));
    require(context.error.kind != ERROR_INPUT, "a check of targets.pfa fails");
    interpreter_clear_error(&interpreter);
    interpreter.exiting = false;
}

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count, (void)words;
    const char *name = getenv("FUZZ_TARGET");
    memory_start();
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGXCPU, &(struct sigaction){.sa_handler = on_cpu_limit, .sa_flags = SA_RESTART}, NULL);
    start_interpreter();
    if (name == NULL || strcmp(name, "language") == 0)
        return 0;
    Program *program = program_read(&interpreter, "targets.pfa");
    SCOPED(Value) targets = program ? program_run(&interpreter, program, false) : FAILED;
    require(targets.type == VALUE_MAP, "targets.pfa does not end in a map");
    for (size_t i = 0; i < targets.map->count; i++)
        if (strcmp(targets.map->items[i].key.string->text, name) == 0)
            target = value_copy(targets.map->items[i].value);
    require(target.type == VALUE_FUNCTION, "there is no such target");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t before = memory_in_use();
    (is_failed(target) ? run_script : run_target)(data, size);
    if (alarm_current() == ALARM_INTERRUPT)
        forget_coverage();
    alarm_clear();
    flint_cleanup();
    require(memory_in_use() <= before, "memory stays allocated");
    return 0;
}

#ifdef __clang__
#pragma clang attribute pop
#endif
