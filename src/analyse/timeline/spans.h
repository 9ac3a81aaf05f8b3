/* Adds up the spans that the matcher finds in a trace: by pair, by label and by nesting. */
#pragma once

#include "analyse/timeline/call-figures.h"
#include "analyse/timeline/coverage.h"
#include "analyse/timeline/longest-spans.h"
#include "analyse/timeline/matcher.h"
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
    uint64_t aborted;       /* beginnings without an end, after which a probe with @aborts fired */
    uint64_t unended;       /* other beginnings without an end */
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
    struct longest_spans aborted;
    struct longest_spans unended;
};

typedef VEC(uint64_t) span_serials;

/* The state that all threads share. Set the first three members of a zeroed tree. */
struct span_tree {
    const struct timeline_observer *observer;
    const struct span_options *options;
    struct span_details *details; /* by the pair's index */

    /* With these, a later reading can leave out the spans that never ended in an earlier one. */
    span_serials *abandoned; /* if set, it gets the serial of each such span */
    span_serials *skipped;   /* if set, the spans not to begin, with the next one last */

    struct matcher matcher;
    struct hash_index by_label; /* a label_coverage for each label that is open in a thread */
    VEC(struct label_coverage *) spare_coverages;
    uint64_t serial; /* of the latest span */
    struct span_node root;
    size_t node_count;
    uint64_t left_out; /* spans that are in no node, because the tree is too deep or large */
    struct arena arena;
};

/* The state for one pair in one thread. */
struct thread_pair {
    struct span_stack stack;
    struct span_figures figures;
    struct thread_spans *thread;
    struct coverage coverage;
    call_table open_calls; /* system calls that will be added to the figures when a span ends */
};

/* The state for one thread. Set the thread of a zeroed value. */
struct thread_spans {
    const struct recorded_thread *thread;
    /* The caller brings these three up to date before each span_begin() and span_end(). */
    const struct time_split *time; /* the thread's time so far; NULL without kernel events */
    bool may_be_in_call;           /* the thread is not known to be in its own code */
    struct probe_cost probe_cost;

    VEC(struct thread_pair *) pairs; /* those that the thread has used, sorted by their index */
    struct timed_span *innermost;    /* the open span that began last, or NULL */
    uint64_t abandoned_at;           /* when spans_abandon() was last called */
};

static inline struct thread_pair *thread_pair_of(struct span_stack *stack)
{
    return (struct thread_pair *)stack;
}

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

/* The hit's stack must be that of a thread_pair. */
void span_begin(struct span_tree *tree, const struct span_hit *hit);
/* The time of the span's thread, which may not be the event's thread, must be up to date. */
void span_end(struct span_tree *tree, struct open_span *open, const struct span_hit *hit);
/* Counts the thread's open spans as aborted or never ended. */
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
