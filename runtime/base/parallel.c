// The helpers are started when a loop first wants them, and then wait for the next one. The calling thread
// works too, and waits only for the helpers that joined in, so a loop ends however few of them could start.
#include "runtime/base/parallel.h"

#include <pthread.h>
#include <signal.h>

#include "runtime/base/system.h"

enum { MAX_THREADS = 256, HELPER_STACK = 8 << 20 };

// A thread's stack and its arena of malloc take about a sixth of this, out of the third of the address space
// that the memory limit leaves.
enum { ADDRESS_SPACE_FOR_A_THREAD = 432 << 20 };

// Loops often follow each other closely, and waking a thread takes as long as this many looks at a variable.
enum { LOOKS_BEFORE_SLEEP = 100000 };

typedef struct {
    Context *context;
    ParallelTask task;
    void *data;
    size_t count;
    bool is_threaded;
    atomic_size_t next, first_failure;
} Loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;
    Loop *loop;
    atomic_int places; // How many more helpers may join the loop.
    atomic_int working;
    int size, asked;
} team = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void record_failure(Loop *loop, size_t index, const Error *error) {
    // Memory is shared, so the other tasks need not go on until they run out too.
    if (loop->is_threaded && error->is_out_of_memory)
        alarm_raise(ALARM_MEMORY);
    pthread_mutex_lock(&team.lock);
    if (index < loop->first_failure) {
        loop->first_failure = index;
        loop->context->error = *error;
    }
    pthread_mutex_unlock(&team.lock);
}

static void run_tasks(Loop *loop, bool is_calling_thread) {
    for (size_t index = loop->next++; index < loop->count && index < loop->first_failure;
         index = loop->next++) {
        Context own = context_silent(loop->context, random_stream(0, index));
        if (loop->is_threaded)
            own.limits.threads = 1;
        if (is_calling_thread)
            own.listener = loop->context->listener;
        if (!keep_going(&own) || !loop->task(&own, index, loop->data))
            record_failure(loop, index, &own.error);
    }
}

// Takes the lock, once the variable is positive or once it is not.
static void wait_for(const atomic_int *variable, bool positive, pthread_cond_t *change) {
    for (int look = 0; look < LOOKS_BEFORE_SLEEP && (*variable > 0) != positive; look++) {
    }
    pthread_mutex_lock(&team.lock);
    while ((*variable > 0) != positive)
        pthread_cond_wait(change, &team.lock);
}

static void *help(void *unused) {
    for (;;) {
        wait_for(&team.places, true, &team.has_work);
        Loop *loop = team.loop;
        team.places--;
        team.working++;
        pthread_mutex_unlock(&team.lock);
        run_tasks(loop, false);
        pthread_mutex_lock(&team.lock);
        team.places = 0;
        if (--team.working == 0)
            pthread_cond_signal(&team.is_idle);
        pthread_mutex_unlock(&team.lock);
    }
    return unused;
}

// Helpers take no signals, so that Ctrl-C interrupts a wait of the calling thread.
static void start_helpers(int wanted) {
    size_t affordable = (size_t)team.size + address_space_left() / ADDRESS_SPACE_FOR_A_THREAD;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    while (team.size < wanted && (size_t)team.size < affordable &&
           pthread_create(&thread, &attributes, help, NULL) == 0)
        team.size++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    team.asked = wanted;
}

static void run_on_threads(Loop *loop, int helpers) {
    pthread_mutex_lock(&team.lock);
    team.loop = loop;
    team.places = helpers;
    pthread_cond_broadcast(&team.has_work);
    pthread_mutex_unlock(&team.lock);
    run_tasks(loop, true);
    pthread_mutex_lock(&team.lock);
    team.places = 0;
    pthread_mutex_unlock(&team.lock);
    wait_for(&team.working, false, &team.is_idle);
    team.loop = NULL;
    pthread_mutex_unlock(&team.lock);
    if (loop->first_failure != SIZE_MAX)
        alarm_lower(ALARM_MEMORY);
}

int parallel_processor_count(void) {
    return processor_count() < MAX_THREADS ? processor_count() : MAX_THREADS;
}

bool parallel_for(Context *context, size_t count, ParallelTask task, void *data) {
    int helpers =
        count > 1 ? (context->limits.threads < MAX_THREADS ? context->limits.threads : MAX_THREADS) - 1 : 0;
    if (helpers > team.asked)
        start_helpers(helpers);
    Loop loop = {context, task, data, count, helpers > 0 && team.size > 0, .first_failure = SIZE_MAX};
    if (loop.is_threaded)
        run_on_threads(&loop, helpers);
    else
        run_tasks(&loop, true);
    return loop.first_failure == SIZE_MAX;
}
