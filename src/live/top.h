/* sdtkit top: sums up a recording's events and spans for each interval, and writes no trace. */
#pragma once

#include "analyse/timeline/pairs.h"
#include "live/top-output.h"
#include "record/record.h"

struct top_options {
    struct span_options spans;
    uint64_t interval; /* in nanoseconds */
    struct top_style style;
};

/* As record(), whose `path` must be NULL. */
int top(const struct top_options *top, const struct record_options *options,
        struct findings *findings, struct error *error);
