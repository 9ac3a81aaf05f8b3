/*
 * Reads a trace's events in order of time. Memory follows the number of threads that ran at once,
 * not the number of events.
 */
#pragma once

#include "base/error.h"
#include "trace/fields.h"
#include "trace/schema.h"

struct trace_reader;

/* Its pointers hold until the next event is read; the class holds until the reader is closed. */
struct trace_event {
    uint64_t time; /* in nanoseconds since the trace's start */
    uint64_t ticks;
    const struct trace_class *class;
    uint32_t pid;
    uint32_t tid;
    int32_t cpu;         /* or TRACE_NO_CPU */
    const char *process; /* its name or "", in TRACE_NAME_SIZE bytes */
    const uint8_t *fields;
    size_t size; /* on disk */
};

/* Returns NULL on failure. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
void trace_reader_close(struct trace_reader *reader);

const struct trace_schema *trace_reader_schema(const struct trace_reader *reader);
/* The moment of time 0, in nanoseconds since 1970. */
uint64_t trace_reader_start(const struct trace_reader *reader);
/* The time at which recording ended, or 0 for an incomplete trace. */
uint64_t trace_reader_end(const struct trace_reader *reader);

/* Before reading: keeps to these times, inclusive. Packets outside them are not decoded. */
void trace_reader_set_window(struct trace_reader *reader, uint64_t from, uint64_t to);

/* Returns false at the end. Damage ends only its own file: ask trace_reader_check() afterwards. */
bool trace_read_event(struct trace_reader *reader, struct trace_event *event);
/* Fails with the first damage that was met. */
bool trace_reader_check(const struct trace_reader *reader, struct error *error);

/* Gives a value for each field of the event's class. */
void trace_event_values(const struct trace_event *event, struct trace_value *values);
/* Returns one integer field, counted from 0. No string field may come before it. */
uint64_t trace_event_number(const struct trace_event *event, size_t field);
/* The count of an event of TRACE_LOSS_CLASS. */
uint64_t trace_event_loss(const struct trace_event *event);

/* Whether the lost events may be any thread's, and not only the event's own. */
static inline bool trace_loss_is_shared(const struct trace_event *event)
{
    return event->cpu != TRACE_NO_CPU || event->tid == 0;
}
