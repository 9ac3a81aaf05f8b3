/* One firing of a probe that the recorder handles singly, and not in a thread's ring. */
#pragma once

#include "record/process/object.h"

struct hit {
    struct target *target;
    struct trace_origin origin;
    uint64_t time;
    uint32_t unreadable;   /* a bit for each number that could not be read */
    const uint8_t *fields; /* the arguments, encoded as in the trace */
    size_t size;
};
