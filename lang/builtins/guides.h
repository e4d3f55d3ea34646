// The short pages that `help` has on the language itself.
#pragma once

typedef struct {
    const char *name, *about, *text;
} Guide;

// Ends with a guide that has no name.
extern const Guide guides[];
