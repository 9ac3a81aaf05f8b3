/*
 * Runs a timeline, and adds its threads' figures up by process and by pair. summary-text.h and
 * summary-json.h print the result.
 */
#pragma once

#include "analyse/timeline/timeline.h"

/* The figures from kernel events, summed over one process's threads or over all threads. */
struct kernel_usage {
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
    struct kernel_usage usage;
};

struct summary {
    struct timeline timeline; /* its table's probes are sorted, most frequent first */
    const struct selection *selection;
    uint64_t start; /* in nanoseconds since 1970 */
    uint64_t duration;
    uint64_t event_count;
    struct kernel_usage usage;
    string_list notes; /* for the user, on limits of the figures other than lost events */
    VEC(struct process_summary *) processes; /* in tree order: each before its children */
    VEC(struct thread_figures *) threads;    /* busiest first */
    VEC(struct span_figures) spans;          /* summed over threads, for each pair that fired */
    /*
     * The same, likeliest first to be what the reader wants to know about: those named by --by,
     * then those with a label, then the rest, each by their total.
     */
    VEC(const struct span_figures *) featured;

    struct process_summary *by_process; /* by the process's index, whether shown or not */
};

/*
 * Fills a zeroed summary, which must be freed even on failure. It points into the selection. The
 * observer may be NULL.
 */
bool summarise(struct summary *summary, struct selection *selection,
               const struct span_options *options, const struct timeline_observer *observer,
               struct error *error);
void summary_free(struct summary *summary);

const struct span_details *summary_details(const struct summary *summary, const struct pair *pair);
/* Whether --by names the pair. */
bool summary_has_label_option(const struct summary *summary, const struct pair *pair);

/* From this share of a span's time, the cost of its probes is worth a mention. */
#define LARGE_PROBE_SHARE 0.25

/* Whether the trace says how its probes were recorded, so that their cost can be estimated. */
bool summary_knows_probe_costs(const struct summary *summary);
/* Returns the share of the spans' time that recording probes may have taken, from 0 to 1. */
double span_figures_probe_share(const struct span_figures *figures);

/* Converts a count to a rate per second of the selected time. Returns 0 if that time is 0. */
double summary_rate(const struct summary *summary, uint64_t count);
