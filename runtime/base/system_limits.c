#include "runtime/base/system_limits.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

// The number that a file begins with, or 0.
static size_t first_number(const char *path) {
    char line[32];
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return 0;
    size_t number = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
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
    size_t mapped = first_number("/proc/self/statm") * (size_t)sysconf(_SC_PAGESIZE);
    return min_size(left, all.rlim_cur - min_size(mapped, all.rlim_cur));
}

// Shortens `group` on the way up. A container may see only the upper folders.
static size_t lowest_limit(const char *root, const char *controller, char *group, const char *file) {
    size_t lowest = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        int length = snprintf(path, sizeof path, "%s/%s%s/%s", root, controller, group, file);
        size_t limit = length < PATH_MAX ? first_number(path) : 0;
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
    size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t granted = control_group_memory("/proc/self/cgroup", "/sys/fs/cgroup");
    return min_size(min_size(installed, granted), address_space_left());
}
