#include "runtime/base/parallel.h"

#ifdef _OPENMP
#include <omp.h>

int parallel_processor_count(void) {
    return omp_get_max_threads();
}

static bool is_calling_thread(void) {
    return omp_get_thread_num() == 0;
}
#else
int parallel_processor_count(void) {
    return 1;
}

static bool is_calling_thread(void) {
    return true;
}
#endif

static int thread_count(const Context *context, size_t tasks) {
    size_t allowed = context->limits.threads > 1 ? (size_t)context->limits.threads : 1;
    return (int)(tasks > 0 && tasks < allowed ? tasks : allowed);
}

bool parallel_for(Context *context, size_t count, ParallelTask task, void *data) {
    atomic_size_t first_failure = SIZE_MAX;
    int threads = thread_count(context, count);
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (threads > 1)
    for (size_t index = 0; index < count; index++) {
        if (index > first_failure)
            continue;
        Context own = context_silent(context, random_stream(0, index));
        if (threads > 1)
            own.limits.threads = 1;
        if (is_calling_thread())
            own.listener = context->listener;
        if (keep_going(&own) && task(&own, index, data))
            continue;
#pragma omp critical
        if (index < first_failure) {
            first_failure = index;
            context->error = own.error;
        }
    }
    return first_failure == SIZE_MAX;
}
