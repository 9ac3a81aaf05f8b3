/* What a user asks of the kernel's events. */
#pragma once

#include <stdint.h>

#include "record/kernel/groups.h"

enum {
    MAX_CALLER_DEPTH = 64,
};

/* The caller of a system call is the frame at `depth`, counting only frames in the range. */
struct caller_options {
    unsigned depth;
    const char *file; /* a pattern for the path or name of the range's file, or NULL */
    uint64_t start;
    uint64_t end; /* or 0 */
};

struct kernel_options {
    unsigned groups; /* 0 for no kernel events */
    bool watches_all;
    uint64_t buffer_size; /* for each CPU: a power of two, or 0 for the default */
    struct caller_options caller;
};

static inline bool caller_needs_stack(const struct caller_options *caller)
{
    return caller->depth || caller->file || caller->end;
}
