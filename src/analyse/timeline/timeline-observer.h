/*
 * The callbacks through which a timeline reports what it finds. The export and the viewer are
 * built on these.
 *
 * Times are nanoseconds since the trace's start. Only selected threads are reported, and periods
 * are clipped to the selected window. Events are reported in order of time. An interval, call or
 * span is reported some time after it ends, so those of different threads come in no fixed order.
 *
 * A callback may keep pointers to threads, processes, pairs and names until the timeline is freed
 * and the selection closed. A thread's name and a process's parent may change until the end of the
 * trace, so read them afterwards.
 */
#pragma once

#include "analyse/timeline/roles.h"

/*
 * A period that a thread spent in one state. A thread's intervals cover its life without a gap.
 * A trace without kernel events has no intervals.
 */
struct timeline_interval {
    const struct recorded_thread *thread;
    uint64_t start;
    uint64_t end; /* later than the start */
    enum thread_state state;
    int32_t cpu; /* or TRACE_NO_CPU */
    /* The name of the interrupt or softirq, or else of the system call that the thread is in. */
    const char *detail; /* NULL if it is in none of these */
};

/* A system call from entry to exit, including any time that the thread waited in it. */
struct timeline_call {
    const struct recorded_thread *thread;
    uint64_t start;
    uint64_t end;
    const char *name;
    bool has_result; /* false if its exit is missing from the trace, or is after the window */
    int64_t result;
};

struct timeline_wakeup {
    uint64_t time;
    int32_t cpu;
    const struct recorded_thread *woken;
    const struct recorded_thread *waker; /* NULL if idle, not traced or not selected */
    /* An interrupt did the waking, and `waker` is only the thread that it interrupted. */
    bool is_from_interrupt;
};

/* The part of a span's time that went to the spans of one pair inside it. */
struct span_share {
    const struct pair
        *pair; /* NULL for the span's self time, in which no span was open inside it */
    uint64_t time;
};

typedef VEC(struct span_share) span_shares;

/* A wait that another thread ended. */
struct span_wait {
    uint64_t duration; /* 0 if there was none */
    enum thread_state state;
    const struct recorded_thread *waker;
};

/* The event that began or ended a span. span-probes.h prints it. */
struct span_probe {
    const struct span_role *role; /* NULL if there was no such event */
    const uint8_t *fields;        /* still encoded */
    size_t size;
};

/* Spans may overlap without nesting, if their pairs differ or have a key. */
struct timeline_span {
    const struct recorded_thread *thread;     /* in which it began */
    const struct recorded_thread *end_thread; /* the same, unless it ended in another thread */
    const struct pair *pair;
    uint64_t start;
    uint64_t end;
    /* If false, no end probe was seen, and `end` is a loss or the end of the thread or window. */
    bool has_end;
    bool is_aborted; /* it has no end, and `end` is the time of a probe with the tag @aborts */
    /* The span has an end, and partly overlaps no system call and no other span with this flag. */
    bool nests;
    uint64_t self;       /* the part of its time in which no later span was open in its thread */
    uint64_t probe_cost; /* the part that recording probes may have taken; see probe-costs.h */
    void *tag;           /* what the observer's `span_start` returned */
    /*
     * When its thread first began another span of the pair with the same key, if any; or 0. Either
     * the span recursed then, or the program had skipped its end probe, as many do after an error.
     */
    uint64_t superseded_at;

    /* The rest is valid only during the callback. */
    struct span_probe first;
    struct span_probe last;
    /* The time of a span that ends in another thread is all in STATE_UNKNOWN. */
    const struct time_split *split; /* NULL without an end, or without kernel events */
    const span_shares *shares;      /* empty unless the observer sets `shares_until` */

    /* These two are set only in the lists of longest spans. */
    /* Of the spans that lay within it, the one with the most self time. */
    const struct timeline_span *inside;
    struct span_wait longest_wait;
};

/* Any callback may be NULL. */
struct timeline_observer {
    void *context;
    /* Called for each selected event. `thread` is NULL if the event is in no traced thread. */
    void (*event)(void *context, const struct trace_event *event,
                  const struct recorded_thread *thread);
    void (*interval)(void *context, const struct timeline_interval *interval);
    void (*call)(void *context, const struct timeline_call *call);
    void (*wakeup)(void *context, const struct timeline_wakeup *wakeup);
    /*
     * Called when a span begins, with only its thread, pair, start and first probe known. `outer`
     * is the tag of the thread's innermost open span, or NULL. Returns the new span's tag.
     */
    void *(*span_start)(void *context, const struct timeline_span *span, void *outer);
    void (*span)(void *context, const struct timeline_span *span);
    /*
     * Set this to get each span's shares. They count only time before the moment that it points
     * to, which the observer may lower to the current event's time.
     */
    const uint64_t *shares_until;
    /* Spans that will never end are not begun, so they hold no others and take no self time. */
    bool skips_unended;
};
