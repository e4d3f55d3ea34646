// How much memory the system lets this process have. Each is SIZE_MAX where it sets no limit.
#pragma once

#include <stddef.h>

// What `ulimit -v` and `ulimit -d` leave, beyond what is mapped already.
size_t address_space_left(void);

// The lowest limit on the process's control groups and their ancestors, in either version. `groups` is the
// path of a file like /proc/self/cgroup, and `root` that of a folder like /sys/fs/cgroup.
size_t control_group_memory(const char *groups, const char *root);

// The least of those and the machine's memory.
size_t memory_at_hand(void);
