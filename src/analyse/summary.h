/* What `sdtkit report` finds in one pass over a selection. */
#pragma once

#include "analyse/spans.h"

struct thread_summary {
    struct thread_key {
        uint32_t pid;
        uint32_t tid;
    } key;
    char process[TRACE_NAME_SIZE]; /* its latest name */
    uint64_t event_count;
    uint64_t lost;
    struct thread_spans spans;
    uint64_t shared_losses_seen;
};

struct summary {
    const struct selection *selection;
    uint64_t start; /* in nanoseconds since 1970 */
    uint64_t duration;
    uint64_t event_count;
    size_t process_count;
    struct probe_table table;             /* its probes are sorted, most frequent first */
    VEC(struct thread_summary *) threads; /* busiest first */
    VEC(struct span_figures) spans;       /* of all threads, for the pairs that fired */
    struct span_tree tree;

    struct map threads_by_key;
    struct arena arena;
};

/* Fills a zeroed summary, which must be freed even on failure. It points into the selection. */
bool summarise(struct summary *summary, struct selection *selection, const pair_requests *requests,
               struct error *error);
void summary_free(struct summary *summary);

/* Events a second; 0 if no time passed. */
double summary_rate(const struct summary *summary, uint64_t count);

void summary_print_text(const struct summary *summary, size_t max_threads, FILE *stream);
void summary_print_json(const struct summary *summary, FILE *stream);
