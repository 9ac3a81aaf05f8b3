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

#include "analyse/timeline/spans.h"

/* A thread's intervals cover its life without a gap. A trace without kernel events has none. */
struct timeline_interval {
    const struct recorded_thread *thread;
    uint64_t start;
    uint64_t end; /* later than the start */
    enum thread_state state;
    int32_t cpu; /* or TRACE_NO_CPU */
    /* The interrupt or softirq; else the system call that it runs or waits in; or NULL. */
    const char *detail;
};

/* A system call, with its waits. */
struct timeline_call {
    const struct recorded_thread *thread;
    uint64_t start;
    uint64_t end;
    const char *name;
    bool has_result; /* it was seen to return */
    int64_t result;
};

struct timeline_wakeup {
    uint64_t time;
    int32_t cpu;
    const struct recorded_thread *woken;
    const struct recorded_thread *waker; /* NULL if it is idle, or not traced or selected */
    bool is_from_interrupt;              /* the waker only happened to be on that CPU */
};

/* Spans of one pair nest. Those of different pairs may overlap without nesting. */
struct timeline_span {
    const struct recorded_thread *thread;
    const struct pair *pair;
    uint64_t start;
    uint64_t end;
    bool nests;   /* it has an end, and cuts across no system call, nor another span that nests */
    bool has_end; /* else `end` is where the thread, the window or what is known ends */
    const struct time_split *split; /* NULL without an end or kernel events; soon stale */
};

/* Any function may be NULL. */
struct timeline_observer {
    void *context;
    /* Each selected event. The thread is NULL for a shared loss, and for one that is not traced. */
    void (*event)(void *context, const struct trace_event *event,
                  const struct recorded_thread *thread);
    void (*interval)(void *context, const struct timeline_interval *interval);
    void (*call)(void *context, const struct timeline_call *call);
    void (*wakeup)(void *context, const struct timeline_wakeup *wakeup);
    void (*span)(void *context, const struct timeline_span *span);
};

struct thread_counts {
    uint64_t faults;
    uint64_t major_faults;
    uint64_t waits; /* times that it left the CPU of its own accord */
    uint64_t preemptions;
};

/* Of the selected part of a thread's life. */
struct thread_figures {
    const struct recorded_thread *thread;
    bool is_shown; /* there is such a part */
    uint64_t start;
    uint64_t end;
    char process[TRACE_NAME_SIZE]; /* the name in its latest event */
    uint64_t event_count;
    uint64_t lost;
    struct time_split time;
    struct thread_counts counts;
    call_table calls;
    struct thread_spans spans;
};

struct timeline {
    struct selection *selection;
    const struct scope *scope;
    const struct tasks *tasks; /* of the whole trace, selected or not */
    struct timeline_observer observer;
    struct probe_table table; /* with the count of each selected event */
    uint64_t from;            /* the window; after the pass, it is within the trace */
    uint64_t to;

    VEC(struct thread_figures *) threads; /* by the thread's index */
    struct span_tree tree;
    /* Summed over the CPUs, if the scope has idle time. */
    uint64_t idle_time;
    uint64_t busy_time;
    bool has_nearby_loss; /* of kernel events, before the window or just after it */

    struct map names;
    struct arena arena;
};

/* Fills a zeroed timeline, which must be freed even on failure. The observer may be NULL. */
bool timeline_run(struct timeline *timeline, struct selection *selection,
                  const pair_requests *requests, const struct timeline_observer *observer,
                  struct error *error);
/* For the observer of an event: ends the window at the event's time. */
void timeline_end_at(struct timeline *timeline, uint64_t time);
void timeline_free(struct timeline *timeline);

/* Cuts a period down to the window. Returns false if no moment of it is there. */
static inline bool timeline_clip(const struct timeline *timeline, uint64_t *start, uint64_t *end)
{
    *start = *start > timeline->from ? *start : timeline->from;
    *end = *end < timeline->to ? *end : timeline->to;
    return *start <= *end;
}

/* Widens the part of the thread's life that is shown. */
static inline void thread_figures_cover(struct thread_figures *figures, uint64_t start,
                                        uint64_t end)
{
    figures->start = figures->is_shown && figures->start < start ? figures->start : start;
    figures->end = figures->end > end ? figures->end : end;
    figures->is_shown = true;
}
