/* Turns records into events: names system calls and their callers, and leaves out the agent's. */
#pragma once

#include "record/kernel/code-map.h"
#include "record/kernel/packets.h"

/* Set the first members, and zero the rest. */
struct events {
    struct packets packets;
    struct code_index code;
    const char *command; /* that the first exec starts, or NULL */
    unsigned groups;
    bool is_from_perf;

    struct map threads;
    VEC(struct thread *) all_threads;
    size_t next_sweep; /* dead threads are forgotten when there are this many threads */
    struct thread *last_thread;
    uint64_t last_loss;
    size_t untraced_count; /* processes that perf dropped when they gained privileges */
    bool has_lost_mappings;
    bool has_calls;
    bool has_callers;
};

/* Turns one record into events. This is the callback for queues_merge(). */
void events_take(void *events, int cpu, const struct record *record);
void events_free(struct events *events);
