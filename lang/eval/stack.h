// The C stack. Trees and values have a greatest depth, and calls and imports are refused near its end.
#pragma once

#include <stdint.h>

// Runs a program's main function with a stack that is deep enough, whatever `ulimit -s` says.
int run_with_deep_stack(int (*function)(int count, char **words), int count, char **words);

// The lowest address from which a call may still be made. Ask while the stack is shallow.
uintptr_t find_stack_floor(void);
