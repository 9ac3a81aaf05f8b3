/* Prints events, one a line. */
#pragma once

#include "analyse/timeline/selection.h"

enum dump_clock {
    DUMP_ELAPSED,
    DUMP_WALL,
    DUMP_TICKS,
};

struct dump_options {
    bool as_json;
    enum dump_clock clock;
};

/* Stops early if the stream fails. */
void dump_events(struct selection *selection, const struct dump_options *options, FILE *stream);
