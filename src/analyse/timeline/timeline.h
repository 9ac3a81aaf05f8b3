/*
 * Reads a selection, and turns its events into processes, threads, intervals of state, system
 * calls, wake-ups and spans. It keeps totals for each thread, and reports each item to an observer.
 * report, export and view are all built on this.
 *
 * Each event passes through these modules, in this order:
 *
 *   selection       applies the filters; task-tree finds the event's thread
 *   kernel-tracker  updates the states of threads (activity) and of CPUs (cpu-usage)
 *   spans           matches a probe that ends a span to the one that began it
 *
 * If the events show that a pair needs a key which nobody named (pairing.h), the selection is read
 * again with that key. An observer sees only the last reading.
 */
#pragma once

#include "analyse/timeline/name-pool.h"
#include "analyse/timeline/thread-figures.h"

struct timeline {
    struct selection *selection;
    const struct scope *scope;
    const struct tasks *tasks; /* all that were met in the trace, selected or not */
    struct timeline_observer observer;
    struct probe_table table; /* the probes, their counts and their pairs */
    struct role_table roles;
    struct time_window window; /* timeline_run() ends by shortening it to the trace's length */

    VEC(struct thread_figures *) threads; /* by the thread's index */
    struct span_tree tree;
    /* Summed over all CPUs. Both are 0 unless the scope has idle time. */
    uint64_t idle_time;
    uint64_t busy_time;
    bool has_loss_outside_window; /* a CPU lost events before the window, or just after it */

    argument_requests inferred_keys;
    struct arena key_arena; /* holds their names, and outlives each reading */
    span_serials unended;   /* of the latest survey, if the observer skips them */
    struct name_pool names;
    struct arena arena;
};

/*
 * Reads the whole selection. Fails if an option is wrong; the timeline must be freed even then.
 * The observer may be NULL, and in that case the selection may be closed and opened again.
 */
bool timeline_run(struct timeline *timeline, struct selection *selection,
                  const struct span_options *options, const struct timeline_observer *observer,
                  struct error *error);
/* Lets an observer's `event` callback stop the run early, by ending the window at that event. */
void timeline_end_at(struct timeline *timeline, uint64_t time);
void timeline_free(struct timeline *timeline);
