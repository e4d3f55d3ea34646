// All that depends on the system. The rest of the code is compiled as POSIX.1-2008, with nothing else
// declared.
#pragma once

#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// Limits. Each is SIZE_MAX where the system sets none.

// What `ulimit -v` and `ulimit -d` leave, beyond what is mapped already.
size_t address_space_left(void);

// The lowest limit on the process's control groups and their ancestors, in either version. `groups` is the
// path of a file like /proc/self/cgroup, and `root` that of a folder like /sys/fs/cgroup.
size_t control_group_memory(const char *groups, const char *root);

// The least of those and the machine's memory.
size_t memory_at_hand(void);

// Those that this process may use, or what OMP_NUM_THREADS says, as batch schedulers do.
int processor_count(void);

// Memory

// A large table is read at random, and with small pages most of the time goes on finding them.
void prefer_large_pages(void *block, size_t size);

// Lets the stack of the running main thread grow to that size. False where only a new thread can have more.
bool grow_main_stack(size_t size);

// What a process holds, or 0 where the system does not tell.
size_t resident_bytes(pid_t process);

// Files

// Opens a file with no name in the folder, for writing, or gives -1 where there is no such thing.
int open_nameless_file(const char *folder, mode_t mode);
bool name_nameless_file(int descriptor, const char *path);

// Whether the path stands for a stream that is open, as /dev/fd/2 does, and not for a file's name.
bool names_descriptor(const char *path);

// A path by which a program can open its own standard input as a file, or NULL.
const char *standard_input_path(void);

// Both ends are closed in the programs that are started.
bool open_pipe(int ends[2]);

// Waits for a lock, which closing the file ends.
void lock_file(int descriptor, bool is_exclusive);

// Terminals and programs

// Both are 0 if the stream goes to no terminal, or that does not tell.
typedef struct {
    size_t columns, pixels;
} TerminalWidth;

TerminalWidth terminal_width(int descriptor);

// The name of a locale whose text is UTF-8.
const char *utf8_locale(void);

// The program that opens a file in its viewer, or NULL if there is no desktop.
const char *viewer_program(void);

// As posix_spawnp() with this process's environment. `is_detached` puts it out of reach of Ctrl-C.
int spawn_program(pid_t *process, const char *const *arguments, const posix_spawn_file_actions_t *actions,
                  bool is_detached);

// A timer apart from that of setitimer(), which sends the signal once each period; 0 stops it. Not every
// system has one.
bool ticker_create(int signal_number);
void ticker_set(long nanoseconds);

// What every C library has, under one name or another

const char *find_bytes(const void *bytes, size_t length, const void *part, size_t part_length);
const char *find_last_byte(const char *bytes, size_t length, char byte);

// As lgamma(), which is not safe for threads.
double log_gamma(double x);
