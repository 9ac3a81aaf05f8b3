/* `sdtkit dump`: prints the selected events, one on each line. */
#pragma once

#include "analyse/timeline/selection.h"

enum dump_clock {
    DUMP_ELAPSED, /* time since the trace's start */
    DUMP_WALL,    /* the time of day, in UTC */
    DUMP_TICKS,   /* the clock's value as it was recorded */
};

struct dump_options {
    bool as_json;
    enum dump_clock clock;
};

/* Stops early if a write fails. The caller learns of that from ferror(). */
void dump_events(struct selection *selection, const struct dump_options *options, FILE *stream);
