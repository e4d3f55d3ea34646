// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these ask the C library for all that
// it has.
#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "runtime/base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// What other systems do is written for macOS. PLAIN_SYSTEM lets that be tested on Linux.
#if defined(__linux__) && !defined(PLAIN_SYSTEM)
#define USES_LINUX
#endif

#define OWN_DESCRIPTORS "/proc/self/fd/"

#ifdef __APPLE__
extern char **environ;
double lgamma_r(double x, int *sign);
#endif

static size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

// One of the numbers that a file begins with, or 0.
static size_t number_in_file(const char *path, int position) {
    char line[64] = "";
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return 0;
    size_t number = 0;
    for (char *rest = fgets(line, sizeof line, file); rest && position-- >= 0;)
        number = strtoull(rest, &rest, 10);
    (void)fclose(file);
    return number;
}

size_t address_space_left(void) {
    struct rlimit all = {RLIM_INFINITY};
    struct rlimit data = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    size_t left = data.rlim_cur == RLIM_INFINITY ? SIZE_MAX : data.rlim_cur;
    if (all.rlim_cur == RLIM_INFINITY)
        return left;
    size_t mapped = number_in_file("/proc/self/statm", 0) * (size_t)sysconf(_SC_PAGESIZE);
    return min_size(left, all.rlim_cur - min_size(mapped, all.rlim_cur));
}

// Shortens `group` on the way up. A container may see only the upper folders.
static size_t lowest_limit(const char *root, const char *controller, char *group, const char *file) {
    size_t lowest = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        int length = snprintf(path, sizeof path, "%s/%s%s/%s", root, controller, group, file);
        size_t limit = length < PATH_MAX ? number_in_file(path, 0) : 0;
        lowest = limit > 0 ? min_size(lowest, limit) : lowest;
    }
    return lowest;
}

// A line is "number:controller:group", with no controller in version 2.
static size_t limit_of_line(const char *root, char *line) {
    strsep(&line, ":");
    const char *controller = strsep(&line, ":");
    char *group = strsep(&line, "\n");
    if (group == NULL)
        return SIZE_MAX;
    if (strcmp(controller, "memory") == 0)
        return lowest_limit(root, controller, group, "memory.limit_in_bytes");
    return controller[0] == '\0' ? lowest_limit(root, controller, group, "memory.max") : SIZE_MAX;
}

size_t control_group_memory(const char *groups, const char *root) {
    FILE *file = fopen(groups, "r");
    if (file == NULL)
        return SIZE_MAX;
    size_t lowest = SIZE_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        lowest = min_size(lowest, limit_of_line(root, line));
    (void)fclose(file);
    return lowest;
}

size_t memory_at_hand(void) {
    size_t installed = 0;
    if (__builtin_mul_overflow(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE), &installed))
        installed = SIZE_MAX;
    size_t granted = control_group_memory("/proc/self/cgroup", "/sys/fs/cgroup");
    return min_size(min_size(installed, granted), address_space_left());
}

int processor_count(void) {
    const char *granted = getenv("OMP_NUM_THREADS");
    long count = granted ? strtol(granted, NULL, 10) : 0;
#ifdef USES_LINUX
    cpu_set_t allowed;
    if (count < 1 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    if (count < 1)
        count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : count > INT_MAX ? INT_MAX : (int)count;
}

size_t resident_bytes(pid_t process) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/statm", (int)process);
    return number_in_file(path, 1) * (size_t)sysconf(_SC_PAGESIZE);
}

bool names_descriptor(const char *path) {
    return strncmp(path, OWN_DESCRIPTORS, strlen(OWN_DESCRIPTORS)) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

// Naming a file takes /proc, which a chroot may lack.
bool name_nameless_file(int descriptor, const char *path) {
    char source[sizeof OWN_DESCRIPTORS "-2147483648"];
    (void)snprintf(source, sizeof source, OWN_DESCRIPTORS "%d", descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

#ifdef USES_LINUX
void prefer_large_pages(void *block, size_t size) {
    size_t offset = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - offset, offset + size, MADV_HUGEPAGE);
}

bool grow_main_stack(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_STACK, &limit) == 0 &&
           (limit.rlim_cur >= size || setrlimit(RLIMIT_STACK, &(struct rlimit){size, limit.rlim_max}) == 0);
}

int open_nameless_file(const char *folder, mode_t mode) {
    return access(OWN_DESCRIPTORS, F_OK) == 0 ? open(folder, O_WRONLY | O_CLOEXEC | O_TMPFILE, mode) : -1;
}

const char *standard_input_path(void) {
    return access(OWN_DESCRIPTORS, F_OK) == 0 ? OWN_DESCRIPTORS "0" : NULL;
}

static timer_t ticker;

bool ticker_create(int signal_number) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number};
    return timer_create(CLOCK_MONOTONIC, &event, &ticker) == 0;
}

void ticker_set(long nanoseconds) {
    struct timespec period = {.tv_nsec = nanoseconds};
    timer_settime(ticker, 0, &(struct itimerspec){period, period}, NULL);
}
#else
#define UNUSED __attribute__((unused))

void prefer_large_pages(UNUSED void *block, UNUSED size_t size) {
}

bool grow_main_stack(UNUSED size_t size) {
    return false;
}

int open_nameless_file(UNUSED const char *folder, UNUSED mode_t mode) {
    return -1;
}

const char *standard_input_path(void) {
    return NULL;
}

bool ticker_create(UNUSED int signal_number) {
    return false;
}

void ticker_set(UNUSED long nanoseconds) {
}
#endif

bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

void lock_file(int descriptor, bool is_exclusive) {
    flock(descriptor, is_exclusive ? LOCK_EX : LOCK_SH);
}

TerminalWidth terminal_width(int descriptor) {
    struct winsize window = {0};
    return ioctl(descriptor, TIOCGWINSZ, &window) == 0 ? (TerminalWidth){window.ws_col, window.ws_xpixel}
                                                       : (TerminalWidth){0};
}

#ifdef __APPLE__
const char *utf8_locale(void) {
    return "en_US.UTF-8";
}

const char *viewer_program(void) {
    return getenv("SSH_CONNECTION") ? NULL : "open";
}
#else
const char *utf8_locale(void) {
    return "C.UTF-8";
}

const char *viewer_program(void) {
    const char *x11 = getenv("DISPLAY");
    const char *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland) ? "xdg-open" : NULL;
}
#endif

int spawn_program(pid_t *process, const char *const *arguments, const posix_spawn_file_actions_t *actions,
                  bool is_detached) {
#ifdef POSIX_SPAWN_SETSID
    const short detached = POSIX_SPAWN_SETSID;
#else
    const short detached = POSIX_SPAWN_SETPGROUP;
#endif
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    int cause = is_detached ? posix_spawnattr_setflags(&attributes, detached) : 0;
    if (cause == 0)
        cause = posix_spawnp(process, arguments[0], actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

const char *find_bytes(const void *bytes, size_t length, const void *part, size_t part_length) {
    return part_length == 0 ? bytes : memmem(bytes, length, part, part_length);
}

const char *find_last_byte(const char *bytes, size_t length, char byte) {
    while (length > 0 && bytes[length - 1] != byte)
        length--;
    return length > 0 ? bytes + length - 1 : NULL;
}

double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}
