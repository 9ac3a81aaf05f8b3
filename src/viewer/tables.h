/*
 * Observes a timeline, and stores its events, intervals, calls, wake-ups and spans as tables of
 * numbers until the page is full. page/tables.js reads the columns, in the same order.
 */
#pragma once

#include "analyse/timeline/timeline.h"
#include "trace/text/describe.h"
#include "viewer/blocks.h"

/*
 * An event's thread, ids and process name. It is used as a map's key, so it must have no padding.
 */
struct event_origin {
    uint64_t thread; /* the thread's index plus 1, or 0 if it is not traced */
    uint32_t pid;
    uint32_t tid;
    char name[TRACE_NAME_SIZE];
};

/* Gives each distinct byte string a number, counting from 0, so that rows can refer to it. */
struct numbering {
    struct map numbers;
    string_list keys;
};

/* The longest of one thread's spans that are past the cut, and in one bar of a pair's histogram. */
struct late_span {
    uint64_t thread;
    uint64_t pair;
    uint64_t start;
    uint64_t duration;
};

struct tables {
    struct columns events, intervals, calls, wakeups, spans, splits, shares;
    struct buf descriptions;  /* a line for each event */
    struct numbering origins; /* of struct event_origin */
    struct numbering details; /* the names of system calls and interrupts */
    /* A key is a pair's index, as a size_t, and then the label's text. */
    struct numbering span_labels;
    size_t span_labels_size;
    struct buf label_key;  /* reused for each span */
    struct numbering bars; /* of histograms; each number is an index in `late_spans` */
    VEC(struct late_span) late_spans;
    uint64_t max_events;
    uint64_t cut; /* the time of the first event that is left out, or NOT_CUT */
    struct describer *describer;
    struct arena arena;
};

#define NOT_CUT UINT64_MAX

/* Returns the observer that fills the tables. The tables must not move after this. */
struct timeline_observer tables_start(struct tables *tables, const struct trace_schema *schema,
                                      uint64_t max_events);
void tables_put(const struct tables *tables, struct buf *page);
void tables_free(struct tables *tables);
