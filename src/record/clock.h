/* The time of events: the processor's counter where it can be trusted, else CLOCK_MONOTONIC. */
#pragma once

#include "trace/schema.h"

struct clock {
    bool uses_counter;
    uint64_t start_ticks;
    uint64_t start_monotonic;
    uint64_t start_time; /* since 1970 */
};

void clock_start(struct clock *clock, bool may_use_counter);
uint64_t clock_ticks(const struct clock *clock);
/* Measured since the start, so it gets better with time. */
uint64_t clock_frequency(const struct clock *clock);
uint64_t clock_elapsed_nanoseconds(const struct clock *clock);
