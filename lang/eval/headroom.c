#include "lang/eval/headroom.h"

#include "runtime/base/memory.h"

enum { ROOM_TO_RUN = 1 << 20, ROOM_TO_READ = 4 << 20 };

static void restore_limit(Headroom *headroom) {
    if (memory_limit() == headroom->raised_limit)
        memory_set_limit(headroom->usual_limit);
    *headroom = (Headroom){0};
}

static void raise_limit(Headroom *headroom, size_t extra) {
    *headroom = (Headroom){memory_limit(), memory_limit() + extra};
    memory_set_limit(headroom->raised_limit);
}

void headroom_before_program(Headroom *headroom) {
    bool was_full = memory_limit() == headroom->raised_limit;
    restore_limit(headroom);
    if (was_full)
        raise_limit(headroom, ROOM_TO_RUN);
}

void headroom_after_program(Headroom *headroom) {
    restore_limit(headroom);
    if (memory_in_use() + ROOM_TO_RUN > memory_limit())
        raise_limit(headroom, ROOM_TO_READ);
}
