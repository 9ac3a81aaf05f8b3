/*
 * Works out which figures a trace can give, from the groups of kernel events that were recorded and
 * from their source, BPF or perf.
 */
#pragma once

#include "analyse/timeline/states.h"
#include "trace/schema.h"

/* For a trace without kernel events, every member is false, 0 or empty. */
struct scope {
    bool has_kernel;
    bool has_all_threads; /* the whole system was traced, not just one tree of processes */
    bool has_syscalls;
    bool has_switches;    /* context switches */
    bool has_wait_causes; /* why a thread waits, and the wake-up that ends the wait */
    bool has_faults;
    bool has_process_life; /* forks, execs, renames and exits */
    bool has_idle_time;
    bool has_state[STATE_COUNT]; /* whether the time in each state can be measured */
    uint64_t cpu_count;          /* 0 if the trace does not say */
    string_list groups;
    string_list notes; /* sentences for the user, on what the figures leave out */
    struct arena arena;
};

/* Fills a zeroed scope. */
void scope_fill(struct scope *scope, const struct trace_schema *schema);
void scope_free(struct scope *scope);
