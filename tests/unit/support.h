// The unit tests' frame. Each file is a CUnit suite, and each TEST in it registers itself.
#pragma once

#include <CUnit/CUnit.h>

#include "runtime/base/number.h"

typedef void (*TestBody)(Context *context);

void register_test(const char *file, const char *name, CU_TestFunc entry);
void run_test(TestBody body);

// The body gets a fresh `context`. The test fails if it leaves an error there, or memory allocated.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared.
#define TEST(name)                                                                                           \
    static void name(Context *context);                                                                      \
    static void enter_##name(void) {                                                                         \
        run_test(name);                                                                                      \
    }                                                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_test(__FILE__, #name, enter_##name);                                                        \
    }                                                                                                        \
    static void name(Context *context __attribute__((unused)))

// Runs its body `count` times, with `context->random` started from each seed. A failure prints the seed.
bool start_seed(Context *context, unsigned seed, unsigned count);
#define FOR_EACH_SEED(seed, count) for (unsigned seed = 1; start_seed(context, seed, count); (seed)++)
// NOLINTEND(bugprone-macro-parentheses)

// Records the assertion with CUnit, and describes it if it failed. Returns whether it passed.
bool report_check(bool passed, const char *file, int line, const char *format, ...) PRINTF_LIKE(4);
bool check_number(Number actual, Number expected, const char *file, int line);
bool check_shown(Number actual, const char *expected, const char *file, int line);
bool check_text(const char *actual, const char *expected, const char *file, int line);
bool check_close(double actual, double expected, double tolerance, const char *file, int line);
bool check_error(Context *context, const char *part, const char *file, int line);

#define CHECK(condition) report_check((condition), __FILE__, __LINE__, "%s", #condition)

// Leaves the function if the condition fails, for what the lines after it rely on.
#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        bool required = (condition);                                                                         \
        report_check(required, __FILE__, __LINE__, "%s", #condition);                                        \
        if (!required)                                                                                       \
            return;                                                                                          \
    } while (0)

// Equal in value; the numbers are borrowed.
#define CHECK_NUMBER(actual, expected) check_number(actual, expected, __FILE__, __LINE__)
#define CHECK_SHOWN(number, text) check_shown(number, text, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, __FILE__, __LINE__)

// The tolerance is relative to the expected value.
#define CHECK_CLOSE(actual, expected, tolerance) check_close(actual, expected, tolerance, __FILE__, __LINE__)

// The context holds an error whose message or hint contains `part`. The error is then cleared.
#define CHECK_ERROR(part) check_error(context, part, __FILE__, __LINE__)

// The warnings and notes of the running test so far, one a line.
const char *received_messages(void);
