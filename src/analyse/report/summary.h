/* What `sdtkit report` finds in one pass over a selection. */
#pragma once

#include "analyse/timeline/timeline.h"

/* Of a process's threads together, or of all threads. */
struct usage {
    struct time_split time;
    struct thread_counts counts;
    call_table calls;
};

struct process_summary {
    const struct recorded_process *process;
    const struct process_summary *parent; /* the nearest ancestor that is shown, or NULL */
    size_t depth;
    size_t thread_count;
    uint64_t start;
    uint64_t end;
    struct usage usage;
};

struct summary {
    struct timeline timeline; /* the probes of its table are sorted, most frequent first */
    const struct selection *selection;
    uint64_t start; /* in nanoseconds since 1970 */
    uint64_t duration;
    uint64_t event_count;
    struct usage usage;
    string_list notes; /* on what the kernel's events leave unsaid, apart from `lost` */
    VEC(struct process_summary *) processes; /* each is followed by its descendants */
    VEC(struct thread_figures *) threads;    /* busiest first */
    VEC(struct span_figures) spans;          /* of all threads, for the pairs that fired */

    struct process_summary *by_process; /* by its index */
};

/*
 * Fills a zeroed summary, which must be freed even on failure. It points into the selection. The
 * observer may be NULL.
 */
bool summarise(struct summary *summary, struct selection *selection, const pair_requests *requests,
               const struct timeline_observer *observer, struct error *error);
void summary_free(struct summary *summary);

/* Events a second; 0 if no time passed. */
double summary_rate(const struct summary *summary, uint64_t count);

/* How many rows the text gives to each. */
struct text_limits {
    size_t threads;
    size_t processes;
    size_t calls;
};

void summary_print_text(const struct summary *summary, const struct text_limits *limits,
                        FILE *stream);
void summary_print_json(const struct summary *summary, FILE *stream);
