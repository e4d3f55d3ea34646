#include "tests/unit/support.h"

#include <stdlib.h>
#include <string.h>

#include <CUnit/Basic.h>

#include "runtime/base/number_text.h"

enum { MAX_TESTS = 1024, MAX_FAILURES_SHOWN = 5 };

static struct {
    const char *file, *name;
    CU_TestFunc entry;
} tests[MAX_TESTS];
static size_t test_count;

static char messages[8 * MESSAGE_SIZE];
static unsigned current_seed;
static unsigned failures_in_test;

void register_test(const char *file, const char *name, CU_TestFunc entry) {
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count].file = strrchr(file, '/') + 1;
    tests[test_count].name = name;
    tests[test_count++].entry = entry;
}

static void keep_message(void *data, MessageKind kind, const char *text) {
    (void)data;
    size_t used = strlen(messages);
    if (kind != MESSAGE_PROGRESS)
        snprintf(messages + used, sizeof messages - used, "%s\n", text);
}

const char *received_messages(void) {
    return messages;
}

void run_test(TestBody body) {
    Context context = context_default();
    context.listener.receive = keep_message;
    messages[0] = '\0';
    current_seed = failures_in_test = 0;
    size_t before = memory_in_use();
    body(&context);
    const char *name = CU_get_current_test()->pName;
    keep_going(&context);
    alarm_clear();
    if (context_failed(&context))
        report_check(false, name, 0, "left the error: %s", context.error.message);
    if (memory_in_use() > before)
        report_check(false, name, 0, "leaked %zu bytes", memory_in_use() - before);
}

bool start_seed(Context *context, unsigned seed, unsigned count) {
    context->random = random_stream(seed, 0);
    current_seed = seed <= count ? seed : 0;
    return seed <= count;
}

bool report_check(bool passed, const char *file, int line, const char *format, ...) {
    CU_assertImplementation(passed, (unsigned)line, format, file, "", CU_FALSE);
    if (passed || failures_in_test++ >= MAX_FAILURES_SHOWN)
        return passed;
    printf("%s:%d: ", file, line);
    if (current_seed != 0)
        printf("seed %u: ", current_seed);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    return false;
}

bool check_number(Number actual, Number expected, const char *file, int line) {
    if (number_equal(actual, expected))
        return report_check(true, file, line, "equal");
    return report_check(false, file, line, "got %s, expected %s", number_brief(actual).text,
                        number_brief(expected).text);
}

bool check_text(const char *actual, const char *expected, const char *file, int line) {
    return report_check(strcmp(actual, expected) == 0, file, line, "got \"%s\", expected \"%s\"", actual,
                        expected);
}

bool check_shown(Number actual, const char *expected, const char *file, int line) {
    SCOPED(Text) text = {0};
    number_append(&text, actual, STYLE_SHOWN);
    return check_text(text_string(&text), expected, file, line);
}

bool check_close(double actual, double expected, double tolerance, const char *file, int line) {
    bool close =
        actual == expected || (isfinite(expected) && fabs(actual - expected) <= tolerance * fabs(expected));
    return report_check(close, file, line, "got %.17g, expected %.17g", actual, expected);
}

bool check_error(Context *context, const char *part, const char *file, int line) {
    const Error *error = &context->error;
    bool found = context_failed(context) && (strstr(error->message, part) || strstr(error->hint, part));
    report_check(found, file, line, "got the error \"%s\", expected \"%s\"", error->message, part);
    context_clear_error(context);
    return found;
}

static bool add_tests(const char *prefix) {
    for (size_t i = 0; i < test_count; i++) {
        if (strncmp(tests[i].file, prefix, strlen(prefix)) != 0)
            continue;
        CU_pSuite suite = CU_get_suite(tests[i].file);
        if (suite == NULL)
            suite = CU_add_suite(tests[i].file, NULL, NULL);
        if (suite == NULL || CU_add_test(suite, tests[i].name, tests[i].entry) == NULL)
            return false;
    }
    return true;
}

// An argument keeps to the files whose names start with it.
int main(int argc, char **argv) {
    memory_start();
    if (CU_initialize_registry() != CUE_SUCCESS || !add_tests(argc > 1 ? argv[1] : ""))
        return EXIT_FAILURE;
    CU_basic_set_mode(CU_BRM_SILENT);
    CU_basic_run_tests();
    unsigned run = CU_get_number_of_tests_run();
    unsigned failed = CU_get_number_of_tests_failed();
    bool passed = run > 0 && CU_get_number_of_failure_records() == 0;
    printf("%u passed, %u failed\n", run - failed, failed);
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
