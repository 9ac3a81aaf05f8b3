/*
 * Interprets the events of a trace that has kernel events: it tells the activity of each thread
 * concerned what has happened to it, and reports wake-ups. A new kernel event that changes a
 * thread's state is handled here.
 */
#pragma once

#include "analyse/timeline/cpu-usage.h"
#include "analyse/timeline/name-pool.h"
#include "analyse/timeline/thread-tracker.h"

struct kernel_tracker {
    struct cpu_usage cpus;
    bool has_loss_outside_window; /* a CPU lost events before the window, or just after it */

    struct thread_tracker *threads;
    struct name_pool *names;
    const char **call_names;                /* by class id; NULL if not a system call's class */
    const struct trace_class *signal_class; /* kernel:signal_deliver, or NULL */
    /* The indexes of the threads whose state may be known, so that a loss need not visit all. */
    VEC(size_t) known_threads;
};

/* The names of system calls and interrupts go into the pool. */
void kernel_tracker_start(struct kernel_tracker *tracker, struct thread_tracker *threads,
                          struct name_pool *names);
/* Call this for every event, selected or not. Probes and losses say something about states too. */
void kernel_tracker_take(struct kernel_tracker *tracker, const struct trace_event *event,
                         const struct task_step *step);
void kernel_tracker_free(struct kernel_tracker *tracker);
