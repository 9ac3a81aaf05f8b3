/*
 * Reads a trace's events in order of time, by merging its data files. The memory that it needs
 * grows with the number of threads that ran at once, and not with the number of events.
 */
#pragma once

#include "base/error.h"
#include "trace/decode.h"
#include "trace/fields.h"
#include "trace/schema.h"

struct trace_reader;

/* `class` is valid until the reader is closed, and the other pointers until the next read. */
struct trace_event {
    uint64_t time; /* in nanoseconds since the trace's start */
    uint64_t ticks;
    const struct trace_class *class;
    uint32_t pid;
    uint32_t tid;
    int32_t cpu;           /* or TRACE_NO_CPU */
    const char *process;   /* the process's name, or ""; padded to TRACE_NAME_SIZE bytes */
    const uint8_t *fields; /* still encoded; see trace_event_values() */
    size_t fields_size;
    size_t size; /* in bytes on disk, with the header */
};

/* Returns NULL on failure. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
void trace_reader_close(struct trace_reader *reader);

const struct trace_schema *trace_reader_schema(const struct trace_reader *reader);
/* Returns when the trace started, in nanoseconds since 1970. */
uint64_t trace_reader_start(const struct trace_reader *reader);
/* Returns how many nanoseconds after its start the trace ended, or 0 if it is incomplete. */
uint64_t trace_reader_end(const struct trace_reader *reader);

/*
 * Limits the events to those between these times, inclusive. Call this before the first read.
 * Packets outside the window are skipped without being decoded.
 */
void trace_reader_set_window(struct trace_reader *reader, uint64_t from, uint64_t to);

/*
 * Returns false at the end of the trace. If a data file is damaged, the rest of that file is
 * skipped and reading goes on, so call trace_reader_check() afterwards.
 */
bool trace_read_event(struct trace_reader *reader, struct trace_event *event);
/* Fails if reading found damage or missing packets. The error describes the first such problem. */
bool trace_reader_check(const struct trace_reader *reader, struct error *error);

/*
 * Lets trace_read_event() go on into what has been recorded since. The schema may gain classes.
 * Call this before the first read, and then whenever reading stops, after a pause in which the
 * recorder can empty all its buffers. The latest events are held back until the next call, since
 * earlier ones from other threads may be yet to come. Returns false if this call was the last: the
 * recording or the window is over, or the trace is damaged.
 */
bool trace_reader_follow(struct trace_reader *reader);

/* Fills in all but the times and size, for the event that the cursor has just stepped over. */
static inline void trace_event_fill(struct trace_event *event, const struct event_cursor *cursor,
                                    const struct trace_origin *origin)
{
    static const char no_name[TRACE_NAME_SIZE];

    event->class = cursor->class;
    event->fields = cursor->body;
    event->pid = origin->pid;
    event->tid = origin->tid;
    event->cpu = origin->cpu;
    event->process = origin->name;
    if (event->class->names_thread) {
        event->pid = trace_get_integer(event->fields, 4);
        event->tid = trace_get_integer(event->fields + 4, 4);
        event->fields += TRACE_THREAD_SIZE;
        if (event->pid != origin->pid)
            event->process = no_name;
    }
    event->fields_size = cursor->next - event->fields;
}

/* Decodes the event's fields. `values` needs room for one value for each. */
void trace_event_values(const struct trace_event *event, struct trace_value *values);
/* Returns one integer field, counted from 0. No string field may come before it. */
uint64_t trace_event_number(const struct trace_event *event, size_t field);
/* For an event of TRACE_LOSS_CLASS, returns how many events were lost. */
uint64_t trace_event_loss(const struct trace_event *event);

/* Whether a loss is from a buffer that threads share, so that any thread's events may be lost. */
static inline bool trace_loss_is_shared(const struct trace_event *event)
{
    return event->cpu != TRACE_NO_CPU || event->tid == 0;
}
