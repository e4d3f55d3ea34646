#include "runtime/base/parallel.h"

typedef struct {
    Context *context;
    ParallelTask task;
    void *data;
    bool is_threaded;
    atomic_size_t first_failure;
} Loop;

static void record_failure(Loop *loop, size_t index, const Error *error) {
    // Memory is shared, so the other tasks need not go on until they run out too.
    if (loop->is_threaded && error->is_out_of_memory)
        alarm_raise(ALARM_MEMORY);
#pragma omp critical
    if (index < loop->first_failure) {
        loop->first_failure = index;
        loop->context->error = *error;
    }
}

static void run_task(Loop *loop, size_t index, bool is_calling_thread) {
    if (index > loop->first_failure)
        return;
    Context own = context_silent(loop->context, random_stream(0, index));
    if (loop->is_threaded)
        own.limits.threads = 1;
    if (is_calling_thread)
        own.listener = loop->context->listener;
    if (!keep_going(&own) || !loop->task(&own, index, loop->data))
        record_failure(loop, index, &own.error);
}

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>

#include "runtime/base/system_limits.h"

enum { MAX_THREADS = 256 };

// A thread's stack and its arena of malloc take about a sixth of this, out of the third of the address space
// that the memory limit leaves.
enum { ADDRESS_SPACE_FOR_A_THREAD = 432 << 20 };

int parallel_processor_count(void) {
    return omp_get_max_threads() < MAX_THREADS ? omp_get_max_threads() : MAX_THREADS;
}

static void *wait_for(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

// How many of that many threads can exist at once.
static int count_startable(int wanted) {
    pthread_t threads[2 * MAX_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&gate);
    while (started < wanted && pthread_create(&threads[started], NULL, wait_for, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started;
}

// OpenMP ends the program if it cannot start a thread. So the team takes half of the threads that a trial
// could start, and keeps its size from loop to loop, since then no more are started.
static int team_size(int allowed) {
    static int asked;
    static int size;
    if (allowed != asked) {
        size_t affordable = address_space_left() / ADDRESS_SPACE_FOR_A_THREAD;
        int others = (allowed < MAX_THREADS ? allowed : MAX_THREADS) - 1;
        size = 1 + count_startable(2 * ((size_t)others < affordable ? others : (int)affordable)) / 2;
        asked = allowed;
    }
    return size;
}

// False if there are no other threads to be had.
static bool run_on_threads(Loop *loop, size_t count) {
    int threads = team_size(loop->context->limits.threads);
    if (threads == 1)
        return false;
    loop->is_threaded = true;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t index = 0; index < count; index++)
        run_task(loop, index, omp_get_thread_num() == 0);
    if (loop->first_failure != SIZE_MAX)
        alarm_lower(ALARM_MEMORY);
    return true;
}
#else
int parallel_processor_count(void) {
    return 1;
}

static bool run_on_threads(Loop *loop, size_t count) {
    (void)loop;
    (void)count;
    return false;
}
#endif

bool parallel_for(Context *context, size_t count, ParallelTask task, void *data) {
    Loop loop = {context, task, data, .first_failure = SIZE_MAX};
    bool is_done = count > 1 && context->limits.threads > 1 && run_on_threads(&loop, count);
    for (size_t index = 0; !is_done && index < count; index++)
        run_task(&loop, index, true);
    return loop.first_failure == SIZE_MAX;
}
