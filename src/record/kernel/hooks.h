/* Where each BPF program is attached. doc/kernel.md has the same table for people. */
#pragma once

#include <stddef.h>

#include "record/kernel/groups.h"

enum {
    GROUP_MEMBERS = EVERY_GROUP + 1, /* gives no events, but tells uprobes whom to record */
    /* Either of these tells uprobes which files are loaded. */
    GROUP_LOADS_BY_KPROBE = 2 * GROUP_MEMBERS,
    GROUP_LOADS_BY_TRACEPOINT = 4 * GROUP_MEMBERS,
};

enum hook_kind {
    HOOK_TRACEPOINT,
    HOOK_TYPED,    /* the program names its tracepoint itself */
    HOOK_NEEDED,   /* without it the process tree cannot be followed */
    HOOK_OPTIONAL, /* a kernel without it has no such event, or no need of it */
    HOOK_COUNTER,  /* one of perf's software events */
    HOOK_KPROBE,   /* the start of a function */
};

struct hook {
    unsigned group;
    const char *event;
    const char *program;
    enum hook_kind kind;
    int counter;
};

extern const struct hook hooks[];
extern const size_t hook_count;
