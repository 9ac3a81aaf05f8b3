/*
 * The one state machine: in one pass, it turns a selection's events into processes, threads,
 * intervals of state, system calls, wake-ups and probe spans, and tells an observer of each.
 *
 * All times are nanoseconds since the trace's start. The observer hears only of selected threads,
 * and what it hears is clipped to the selection's window. Events come in order of time. All else
 * comes once it is over, so only one thread's intervals, or its calls, are in order.
 *
 * Threads, processes, pairs and names hold until the selection is closed and the timeline freed.
 * A thread's name and a process's parent may change until the pass ends, so read them after it.
 */
#pragma once

#include "analyse/probes.h"
#include "analyse/states.h"
#include "analyse/tasks.h"

/* A thread's intervals cover its life without a gap. A trace without kernel events has none. */
struct timeline_interval {
    const struct thread *thread;
    uint64_t start;
    uint64_t end; /* later than the start */
    enum thread_state state;
    int32_t cpu; /* or TRACE_NO_CPU */
    /* The interrupt or softirq; else the system call that it runs or waits in; or NULL. */
    const char *detail;
};

/* A system call, with its waits. */
struct timeline_call {
    const struct thread *thread;
    uint64_t start;
    uint64_t end;
    const char *name;
    bool has_result; /* it was seen to return */
    int64_t result;
};

struct timeline_wakeup {
    uint64_t time;
    const struct thread *woken;
    const struct thread *waker; /* NULL if it is idle, or not traced or selected */
    bool is_from_interrupt;     /* the waker only happened to be on that CPU */
};

/* Spans of one pair nest. Those of different pairs may overlap without nesting. */
struct timeline_span {
    const struct thread *thread;
    const struct pair *pair;
    uint64_t start;
    uint64_t end;
    bool has_end; /* else `end` is where the thread, the window or what is known ends */
    const struct time_split *split; /* NULL without kernel events; it holds only for the call */
};

/* Any function may be NULL. */
struct timeline_observer {
    void *context;
    /* Each selected event. The thread is NULL for a shared loss, and for one that is not traced. */
    void (*event)(void *context, const struct trace_event *event, const struct thread *thread);
    void (*interval)(void *context, const struct timeline_interval *interval);
    void (*call)(void *context, const struct timeline_call *call);
    void (*wakeup)(void *context, const struct timeline_wakeup *wakeup);
    void (*span)(void *context, const struct timeline_span *span);
};

struct timeline {
    struct selection *selection;
    const struct tasks *tasks; /* of the whole trace, selected or not */
    struct probe_table table;
    uint64_t from; /* the window, within the trace */
    uint64_t to;
};

/* Fills a zeroed timeline, which must be freed even on failure. The observer may be NULL. */
bool timeline_run(struct timeline *timeline, struct selection *selection,
                  const pair_requests *requests, const struct timeline_observer *observer,
                  struct error *error);
void timeline_free(struct timeline *timeline);
