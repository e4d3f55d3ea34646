// Where the bytes of an OutputFile go: a new file that takes the place of the named one once it is complete,
// or straight into a device or a pipe, which cannot be replaced.
//
// These functions are false with the cause in errno, for the caller to word.
#pragma once

#include <stdbool.h>

typedef struct {
    int descriptor;
    bool is_open;
    bool replaces;   // An old file is there, so the new one must reach the disk before it takes its place.
    char *target;    // Where symbolic links lead; NULL for a device or a pipe.
    char *temporary; // The new file's name, while it has one of its own.
} Destination;

// A file that exists keeps its permissions. A pipe never blocks: opening one that has no reader yet gives
// EAGAIN, as does writing to one that is full.
bool destination_open(Destination *destination, const char *path);

// Gets everything onto the disk, and leaves the target as it is.
bool destination_close(Destination *destination);

// After closing, puts the new file in the target's place.
bool destination_commit(Destination *destination);

// Before a commit, this abandons the new file.
void destination_clear(Destination *destination);
