// The one place that starts threads.
#pragma once

#include "runtime/base/context.h"

// A task gets a context of its own, whose messages reach the listener only from the calling thread.
// It must not solve a linear system, which may fork, and must write only to what belongs to its index.
typedef bool (*ParallelTask)(Context *context, size_t index, void *data);

// Runs the tasks 0 to count - 1, on several threads if the limits allow. The answer cannot depend on their
// number if the caller fixes the tasks, combines their results in order, and seeds each with
// random_stream(seed, index). After a failure the rest are skipped and the first task's error is kept.
bool parallel_for(Context *context, size_t count, ParallelTask task, void *data);

int parallel_processor_count(void);
