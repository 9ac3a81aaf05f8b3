/* The figures of one interval of sdtkit top, and the three ways to print them. */
#pragma once

#include <stdio.h>

#include "analyse/timeline/span-groups.h"

struct top_probe {
    const char *name;
    uint64_t count;
    bool is_paired;
};

/* Times are in ticks. */
struct top_span {
    char *name;
    struct distribution durations; /* of the spans that ended in the interval */
    struct span_groups groups;
    uint64_t open_count;
    uint64_t longest_open;
    char *doubt; /* if not NULL, the times are withheld for this reason */
};

struct top_figures {
    double tick_length; /* in nanoseconds */
    uint64_t end;       /* in ticks since the start */
    uint64_t length;
    uint64_t events;
    uint64_t lost;
    VEC(struct top_probe) probes; /* those that fired, the busiest first */
    VEC(struct top_span *) spans; /* the one with most time first; some may be empty */
};

struct top_style {
    bool as_json;
    bool redraws;
    size_t labels; /* how many to show of each span */
};

/* Returns false if the stream cannot be written. */
bool top_print(const struct top_figures *figures, const struct top_style *style, FILE *stream);
