/*
 * The span matcher: it pairs the probes that begin and end a span of time, within one thread. An
 * end closes the latest open span of its own pair. So spans may recurse, and spans of different
 * pairs may nest or overlap.
 */
#pragma once

#include "analyse/timeline/call-figures.h"
#include "analyse/timeline/distribution.h"
#include "analyse/timeline/timeline-observer.h"

enum {
    /* When a thread has this many open spans of one pair, the older half count as never ended. */
    MAX_OPEN_SPANS = 1 << 17,
    MAX_TREE_DEPTH = 32,
    MAX_TREE_NODES = 1 << 16,
};

struct span_times {
    uint64_t total; /* the time inside any span of the pair; recursion is not counted twice */
    uint64_t self;  /* the part of the total in which no other span was open inside */
};

/* The totals of one pair's spans, in one thread or in all. */
struct span_figures {
    const struct pair *pair;
    struct distribution durations;
    struct span_times times;
    uint64_t unended;       /* beginnings without an end */
    uint64_t unbegun;       /* ends without a beginning */
    uint64_t longest_start; /* when the longest span began */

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

/* The matcher's state that all threads share. Set the observer of a zeroed tree. */
struct span_tree {
    const struct timeline_observer *observer;
    struct span_node root;
    size_t node_count;
    uint64_t left_out;       /* spans that are in no node, because the tree is too deep or large */
    struct open_span *spare; /* a free list, so that memory does not grow with the trace */
    struct arena arena;
};

/* The matcher's state for one pair in one thread. */
struct thread_pair {
    struct span_figures figures;
    struct open_span *latest; /* the open span that the next end will close, or NULL */
    size_t open_count;
    call_table open_calls; /* system calls that will be added to the figures when a span ends */
};

/* The matcher's state for one thread. Set the thread of a zeroed value. */
struct thread_spans {
    const struct recorded_thread *thread;
    /* The caller brings these two up to date before each span_begin() and span_end(). */
    const struct time_split *time; /* the thread's time so far; NULL without kernel events */
    bool may_be_in_call;           /* the thread is not known to be in its own code */

    VEC(struct thread_pair *) pairs; /* those that the thread has used, sorted by their index */
    struct open_span *innermost;     /* the open span that began last, or NULL */
};

void span_begin(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
                uint64_t time);
void span_end(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
              uint64_t time);
/* Counts the thread's open spans as never ended. */
void spans_abandon(struct span_tree *tree, struct thread_spans *thread, uint64_t time);
/* Charges a system call to every pair that has a span open in the thread. */
void spans_add_call(struct thread_spans *thread, const struct call_figures *call);

void span_figures_merge(struct span_figures *figures, const struct span_figures *other);
void span_figures_free(struct span_figures *figures);
/* Abandon and free every thread's spans before their tree, whose arena holds them. */
void thread_spans_free(struct thread_spans *thread);
void span_tree_free(struct span_tree *tree);
