#include "lang/eval/stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "runtime/base/system.h"

// The reserve is for the deepest tree or value below the deepest call.
enum { WANTED_STACK = 96 << 20, STACK_RESERVE = 16 << 20 };

static bool is_on_own_thread;

typedef struct {
    int (*function)(int count, char **words);
    int count;
    char **words;
    sigset_t blocked;
    int status;
} Job;

static void *do_job(void *data) {
    Job *job = data;
    is_on_own_thread = true;
    pthread_sigmask(SIG_SETMASK, &job->blocked, NULL);
    job->status = job->function(job->count, job->words);
    return NULL;
}

// Signals go to the new thread alone, so that Ctrl-C still ends its waits.
static bool do_on_own_thread(Job *job) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &job->blocked);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WANTED_STACK);
    pthread_t thread;
    bool done = pthread_create(&thread, &attributes, do_job, job) == 0 && pthread_join(thread, NULL) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &job->blocked, NULL);
    return done;
}

// `ulimit -s` lowers the hard limit as well, and then only a new thread can have more.
int run_with_deep_stack(int (*function)(int count, char **words), int count, char **words) {
    Job job = {function, count, words};
    return grow_main_stack(WANTED_STACK) || !do_on_own_thread(&job) ? function(count, words) : job.status;
}

// Under `ulimit -v` the stack must grow into what the limit on memory leaves over.
static size_t main_stack_size(void) {
    size_t share = address_space_left() / 6;
    size_t size = share < WANTED_STACK ? share : WANTED_STACK;
    struct rlimit limit;
    return getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size ? limit.rlim_cur : size;
}

uintptr_t find_stack_floor(void) {
    size_t size = is_on_own_thread ? WANTED_STACK : main_stack_size();
    size_t reserve = size / 2 < STACK_RESERVE ? size / 2 : STACK_RESERVE;
    return (uintptr_t)__builtin_frame_address(0) - (size - reserve);
}
