/*
 * Keeps what the timeline finds, until the page is full. page/tables.js names the columns, and has
 * them in the same order.
 */
#pragma once

#include "analyse/timeline/timeline.h"
#include "trace/text/describe.h"
#include "viewer/blocks.h"

/* Who an event says that it is from. It has no padding, since it is a key. */
struct event_origin {
    uint64_t thread; /* its index plus 1, or 0 */
    uint32_t pid;
    uint32_t tid;
    char name[TRACE_NAME_SIZE];
};

/* Numbers byte strings from 0, as they are first seen. */
struct numbering {
    struct map numbers;
    string_list keys;
};

struct tables {
    struct columns events, intervals, calls, wakeups, spans, splits;
    struct buf descriptions;  /* a line for each event */
    struct numbering origins; /* of struct event_origin */
    struct numbering labels;  /* the names of system calls and interrupts */
    uint64_t max_events;
    uint64_t cut; /* the time of the first event that is left out, or NOT_CUT */
    struct describer *describer;
    struct arena arena;
};

#define NOT_CUT UINT64_MAX

/* The observer fills the tables. */
struct timeline_observer tables_start(struct tables *tables, const struct trace_schema *schema,
                                      uint64_t max_events);
void tables_put(const struct tables *tables, struct buf *page);
void tables_free(struct tables *tables);
