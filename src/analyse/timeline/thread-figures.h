/* The totals that a timeline gathers for each thread. */
#pragma once

#include "analyse/timeline/spans.h"
#include "analyse/timeline/time-window.h"

struct thread_counts {
    uint64_t faults;
    uint64_t major_faults;
    uint64_t waits;       /* voluntary context switches */
    uint64_t preemptions; /* involuntary context switches */
};

/* These cover only the selected part of the thread's life, from `start` to `end`. */
struct thread_figures {
    const struct recorded_thread *thread;
    bool is_shown; /* false if the filters select no part of the thread's life */
    uint64_t start;
    uint64_t end;
    char process[TRACE_NAME_SIZE]; /* the process's name in the thread's latest event */
    uint64_t event_count;
    uint64_t lost;
    struct time_split time;
    struct thread_counts counts;
    call_table calls;
    struct thread_spans spans;
};

/* Extends the figures' `start` and `end` to include this period, and marks the thread as shown. */
static inline void thread_figures_extend(struct thread_figures *figures, uint64_t start,
                                         uint64_t end)
{
    figures->start = figures->is_shown ? time_earlier(figures->start, start) : start;
    figures->end = time_later(figures->end, end);
    figures->is_shown = true;
}
