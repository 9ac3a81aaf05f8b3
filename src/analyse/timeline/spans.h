/*
 * The span matcher: it pairs the probes that begin and end a span of time.
 *
 * Without a key, an end closes the latest open span of its pair in its own thread. So spans may
 * recurse, and spans of different pairs may nest or overlap. With a key, an end closes the latest
 * open span with the same value: in its own thread if there is one, or else in its process. A span
 * always counts for the thread in which it began.
 */
#pragma once

#include "analyse/timeline/call-figures.h"
#include "analyse/timeline/coverage.h"
#include "analyse/timeline/key-survey.h"
#include "analyse/timeline/longest-spans.h"
#include "analyse/timeline/probe-costs.h"
#include "analyse/timeline/span-groups.h"

enum {
    /* When a thread has this many open spans of one pair, the older half count as never ended. */
    MAX_OPEN_SPANS = 1 << 17,
    MAX_TREE_DEPTH = 32,
    MAX_TREE_NODES = 1 << 16,
};

/* The totals of one pair's spans, in one thread or in all. */
struct span_figures {
    const struct pair *pair;
    struct distribution durations;
    struct span_times times;
    uint64_t unended;       /* beginnings without an end */
    uint64_t unbegun;       /* ends without a beginning */
    uint64_t longest_start; /* when the longest span began */
    uint64_t probe_cost;    /* summed over the spans, like their durations */

    /* These are filled in only with kernel events. */
    struct time_split split;         /* the total, by the thread's state */
    struct time_split longest_split; /* the same for the longest span */
    call_table calls;                /* the system calls inside the spans */
};

/*
 * A row of the report's NESTING table: the spans of one pair that began directly inside a span of
 * the parent node. A recursive span counts in the node of its outermost level.
 */
struct span_node {
    const struct pair *pair; /* NULL in the root */
    unsigned depth;
    uint64_t count;
    struct span_times times;
    VEC(struct span_node *) children;
};

/* What is kept of one pair's spans in all threads, if the options ask for it. */
struct span_details {
    struct span_groups groups;
    struct longest_spans slowest;
    struct longest_spans unended;
};

typedef VEC(uint64_t) span_serials;

/* The matcher's state that all threads share. Set the first three members of a zeroed tree. */
struct span_tree {
    const struct timeline_observer *observer;
    const struct span_options *options;
    struct span_details *details; /* by the pair's index */

    /* With these, a later reading can leave out the spans that never ended in an earlier one. */
    span_serials *abandoned; /* if set, it gets the serial of each such span */
    span_serials *skipped;   /* if set, the spans not to begin, with the next one last */

    struct hash_index by_key;   /* the open spans that have a key */
    struct hash_index by_label; /* a label_coverage for each label that is open in a thread */
    VEC(struct label_coverage *) spare_coverages;
    uint64_t serial; /* of the latest span */
    struct span_node root;
    size_t node_count;
    uint64_t left_out;       /* spans that are in no node, because the tree is too deep or large */
    struct open_span *spare; /* a free list, so that memory does not grow with the trace */
    struct arena arena;
};

/* The matcher's state for one pair in one thread. */
struct thread_pair {
    struct span_figures figures;
    struct thread_spans *thread;
    struct open_span *latest; /* the open span that began last, or NULL */
    size_t open_count;
    struct coverage coverage;
    struct survey_stack survey;
    call_table open_calls; /* system calls that will be added to the figures when a span ends */
};

/* The matcher's state for one thread. Set the thread of a zeroed value. */
struct thread_spans {
    const struct recorded_thread *thread;
    /* The caller brings these three up to date before each span_begin() and span_end(). */
    const struct time_split *time; /* the thread's time so far; NULL without kernel events */
    bool may_be_in_call;           /* the thread is not known to be in its own code */
    struct probe_cost probe_cost;

    VEC(struct thread_pair *) pairs; /* those that the thread has used, sorted by their index */
    struct open_span *innermost;     /* the open span that began last, or NULL */
    uint64_t abandoned_at;           /* when spans_abandon() was last called */
};

/* One event, in one of its roles. */
struct span_hit {
    struct thread_pair *owner; /* of the event's thread */
    const struct span_role *role;
    const struct trace_event *event;
    const struct trace_value *values; /* its fields, if the role needs them */
};

NEVER_NULL struct thread_pair *spans_seek_pair(struct span_tree *tree, struct thread_spans *thread,
                                               const struct pair *pair);

/* Returns the pair's state in the thread, which it adds if it is new. */
static inline struct thread_pair *spans_of_pair(struct span_tree *tree, struct thread_spans *thread,
                                                const struct pair *pair)
{
    struct thread_pair **known = thread->pairs.items;

    /* Most threads use all pairs, and then a pair's index is also its position. */
    if (pair->index < thread->pairs.count && known[pair->index]->figures.pair == pair)
        return known[pair->index];
    return spans_seek_pair(tree, thread, pair);
}

void span_begin(struct span_tree *tree, const struct span_hit *hit);
/* Sets `superseded_at` in the pair's open span that began last. */
void span_supersede_latest(struct thread_pair *owner, uint64_t time);
/* Returns the span that an end closes. If there is none, counts the end and returns NULL. */
struct open_span *span_match(struct span_tree *tree, const struct span_hit *hit);
const struct recorded_thread *span_thread(const struct open_span *span);
/* The time of span_thread(), which may not be the event's thread, must be up to date. */
void span_end(struct span_tree *tree, struct open_span *span, const struct span_hit *hit);
/* Describes each of the thread's open spans as if it ended at `time`, the innermost first. */
void spans_visit_open(const struct thread_spans *thread, uint64_t time,
                      void (*visit)(void *context, const struct timeline_span *span),
                      void *context);
/* Counts the thread's open spans as never ended. */
void spans_abandon(struct span_tree *tree, struct thread_spans *thread, uint64_t time);
/* The same, but keeps those with a key, which another thread may yet end. */
void spans_abandon_unkeyed(struct span_tree *tree, struct thread_spans *thread, uint64_t time);
/* Charges a system call to every pair that has a span open in the thread. */
void spans_add_call(struct thread_spans *thread, const struct call_figures *call);
/* Notes a wait of the thread, which may be the longest in its open spans. */
void spans_add_wait(struct thread_spans *thread, const struct span_wait *wait);

void span_figures_merge(struct span_figures *figures, const struct span_figures *other);
void span_details_finish(struct span_details *details, size_t slowest);
void span_details_free(struct span_details *details);
void span_figures_free(struct span_figures *figures);
/* Abandon and free every thread's spans before their tree, whose arena holds them. */
void thread_spans_free(struct thread_spans *thread);
void span_tree_free(struct span_tree *tree);
