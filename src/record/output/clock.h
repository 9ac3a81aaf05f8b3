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
/* Ticks per second. It is measured from the start, so a later call is more accurate. */
uint64_t clock_frequency(const struct clock *clock);
uint64_t clock_elapsed_nanoseconds(const struct clock *clock);

/*
 * Turns the kernel's nanoseconds into ticks. NTP changes their rate, so no one frequency would keep
 * a probe in order with the system call after it. Instead each time is placed between two recent
 * moments at which both clocks were read.
 */
struct clock_bridge {
    const struct clock *clock;
    int64_t offset; /* of our time namespace */
    struct clock_moment {
        uint64_t ticks;
        uint64_t nanoseconds;
    } from, to;
    double rate;
    double mean_rate; /* for times outside the two moments */
};

/* These return the kernel's time now. */
uint64_t clock_bridge_start(struct clock_bridge *bridge, const struct clock *clock);
uint64_t clock_bridge_extend(struct clock_bridge *bridge);
/* The nanoseconds since the last clock_bridge_extend(). */
uint64_t clock_bridge_age(const struct clock_bridge *bridge);
/* The kernel's time now, for a caller that does not want to extend the bridge. */
static inline uint64_t clock_bridge_now(const struct clock_bridge *bridge)
{
    return bridge->to.nanoseconds + clock_bridge_age(bridge);
}
uint64_t clock_bridge_ticks(const struct clock_bridge *bridge, uint64_t nanoseconds);
