// The script's standard output. It is buffered, so that many small prints are quick, and yet nothing waits
// long: a timer writes it out within a moment, and so does a signal that ends the program.
#pragma once

#include <stdbool.h>
#include <stddef.h>

void standard_output_start(void);

// Both give false, with errno set, if a write failed or was interrupted. What was waiting is then dropped.
bool standard_output_write(const char *bytes, size_t length);
bool standard_output_flush(void);

// As a flush, but a failure is left for the next of those to report.
void standard_output_hurry(void);

// Ends the program as the signal would if it were not caught.
void die_of_signal(int signal_number);
