/*
 * Matches paired probes in a thread. An end closes the latest open span of its own pair, so spans
 * may recurse, and those of different pairs may nest or overlap.
 */
#pragma once

#include "analyse/timeline/call-figures.h"
#include "analyse/timeline/distribution.h"
#include "analyse/timeline/pairs.h"

enum {
    /* Of one pair in one thread. Past it, the older half are taken never to end. */
    MAX_OPEN_SPANS = 1 << 17,
    MAX_TREE_DEPTH = 32,
    MAX_TREE_NODES = 1 << 16,
};

struct span_times {
    uint64_t total; /* time in a span of the pair; recursion does not count it again */
    uint64_t self;  /* time in which such a span was the thread's innermost */
};

struct span_figures {
    const struct pair *pair;
    struct distribution durations;
    struct span_times times;
    uint64_t unended; /* beginnings without an end */
    uint64_t unbegun; /* ends without a beginning */
    uint64_t longest_start;

    /* With kernel events: */
    struct time_split split; /* of the total */
    struct time_split longest_split;
    call_table calls;
};

/* The spans of a pair that began inside those of the parent. Recursion stays in one node. */
struct span_node {
    const struct pair *pair; /* NULL in the root */
    unsigned depth;
    uint64_t count;
    struct span_times times;
    VEC(struct span_node *) children;
};

/* What all threads share. A zeroed tree is empty. */
struct span_tree {
    const struct timeline_observer *observer; /* or NULL */
    struct span_node root;
    size_t node_count;
    uint64_t left_out; /* spans that the limits keep out of the tree */
    struct open_span *spare;
    struct arena arena;
};

struct thread_pair {
    struct span_figures figures;
    struct open_span *latest;
    size_t open_count;
    call_table open_calls; /* they count once a span ends */
};

/* A zeroed value has seen no span. */
struct thread_spans {
    const struct recorded_thread *thread;
    const struct time_split *time;   /* up to each beginning and end; NULL in all threads or none */
    bool may_be_in_call;             /* at that moment */
    VEC(struct thread_pair *) pairs; /* sorted by index */
    struct open_span *innermost;
    uint64_t last_time;
};

void span_begin(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
                uint64_t time);
void span_end(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
              uint64_t time);
/* Counts the thread's open spans as never ended. */
void spans_abandon(struct span_tree *tree, struct thread_spans *thread, uint64_t time);
void spans_add_call(struct thread_spans *thread, const struct call_figures *call);

void span_figures_merge(struct span_figures *figures, const struct span_figures *other);
void span_figures_free(struct span_figures *figures);
/* Free the threads before their tree. */
void thread_spans_free(struct thread_spans *thread);
void span_tree_free(struct span_tree *tree);
