/*
 * Marks are events that the flight recorder writes about the recording itself. They are in no
 * thread and on no CPU, which tells them from a program's probes of the same names.
 */
#pragma once

#include "trace/reader.h"
#include "trace/writer.h"

enum trace_mark {
    NOT_A_MARK,
    MARK_GAP,     /* the trace has no events from here to the next MARK_RESUME */
    MARK_RESUME,  /* ends a gap */
    MARK_TRIGGER, /* says why the events around it were kept */
    MARK_COUNT,
};

static inline bool trace_event_is_mark(const struct trace_event *event)
{
    return event->tid == 0 && event->pid == 0 && event->cpu == TRACE_NO_CPU &&
           event->class->id != TRACE_LOSS_CLASS;
}

/* Returns NOT_A_MARK also for a mark of a later release. */
enum trace_mark trace_mark_of(const struct trace_event *event);

/* `events` is how many were left out between these two times. */
bool trace_write_gap(struct trace_writer *writer, uint64_t start, uint64_t end, uint64_t events,
                     struct error *error);
bool trace_write_trigger(struct trace_writer *writer, uint64_t time, const char *condition,
                         const char *detail, struct error *error);
