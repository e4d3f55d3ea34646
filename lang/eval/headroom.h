// When the variables fill the memory, the statement that would free one must still be read and run. So while
// they do, the limit is a little higher; and it is highest between programs, so that none can use all of that
// up.
#pragma once

#include <stddef.h>

// All zeros while the limit is as the user set it.
typedef struct {
    size_t usual_limit, raised_limit;
} Headroom;

// Around each program that the front end runs.
void headroom_before_program(Headroom *headroom);
void headroom_after_program(Headroom *headroom);
