// The line on standard error that shows work which has gone on for more than a second. On a terminal it is
// redrawn in place and wiped afterwards; anywhere else a line is written now and then.
#pragma once

#include <stdbool.h>

// With `ticks`, a thread shows the time that has passed even while the work itself reports nothing.
void progress_begin(bool ticks);
void progress_report(const char *text);
void progress_end(void);

// Any other output goes between these two, which wipe the line and keep it away meanwhile.
void progress_pause(void);
void progress_resume(void);
