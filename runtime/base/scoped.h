// Locals that free themselves, so that returning an error early leaks nothing.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.

// Declares the cleanup that SCOPED(Type) needs. The function must accept NULL.
#define DEFINE_SCOPED(Type, free_function)                                                                   \
    static inline void scoped_free_##Type(Type **pointer) {                                                  \
        free_function(*pointer);                                                                             \
    }

// The same for a struct held by value, whose clear function must accept one that is all zeros.
#define DEFINE_SCOPED_VALUE(Type, clear_function)                                                            \
    static inline void scoped_free_##Type(Type *value) {                                                     \
        clear_function(value);                                                                               \
    }

// For a struct that one file keeps to itself, the head of the function that clears it:
// `DEFINE_CLEANUP(Writer, writer) { release(writer->queue); }`.
#define DEFINE_CLEANUP(Type, name) static void scoped_free_##Type(Type *name)

// NOLINTEND(bugprone-macro-parentheses)

// `SCOPED(Automaton) *product = ...;` or `SCOPED(Text) text = {0};` is freed at the end of its block.
#define SCOPED(Type) __attribute__((cleanup(scoped_free_##Type))) Type

// Hands a scoped pointer on to the caller: `return TAKE(product);`.
#define TAKE(pointer)                                                                                        \
    __extension__({                                                                                          \
        __typeof__(pointer) taken_pointer = (pointer);                                                       \
        (pointer) = NULL;                                                                                    \
        taken_pointer;                                                                                       \
    })

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Negative, zero or positive, for a comparator.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
