/*
 * The flight recorder, which decides which of a recording's events reach the trace.
 *
 * Events wait in a backlog of bounded size, which is the ring. A trigger opens a window of time,
 * from the oldest moment that the ring has whole until a little after the trigger. The events of
 * all threads and CPUs in that window are written, and no others. Marks in the trace bracket the
 * gaps between windows.
 *
 * With only --max-size there is one window, which closes when the trace is full. So the trace ends
 * at one moment for all threads, however their buffers were emptied.
 */
#pragma once

#include "live/triggers.h"
#include "record/record.h"

struct flight_options {
    uint64_t ring_size; /* in bytes, or 0 to write every event */
    uint64_t max_size;  /* in bytes, or 0 for no limit */
    uint64_t after;     /* how many nanoseconds a window stays open after a trigger */
    trigger_conditions conditions;
    struct span_options spans;
};

/* As record(). */
int flight_record(const struct flight_options *flight, const struct record_options *options,
                  struct findings *findings, struct buf *summary, struct error *error);
