/* What a trace can say about the kernel, which depends on what was recorded, and how. */
#pragma once

#include "analyse/timeline/states.h"
#include "trace/schema.h"

/* All is false and empty for a trace without kernel events. */
struct scope {
    bool has_kernel;
    bool has_all_threads; /* and not only a tree of processes */
    bool has_syscalls;
    bool has_switches;
    bool has_wait_causes; /* and wake-ups */
    bool has_faults;
    bool has_process_life;
    bool has_idle_time;
    bool has_state[STATE_COUNT];
    uint64_t cpu_count; /* or 0 */
    string_list groups;
    string_list notes; /* sentences on how to read the figures */
    struct arena arena;
};

/* Fills a zeroed scope. */
void scope_fill(struct scope *scope, const struct trace_schema *schema);
void scope_free(struct scope *scope);
