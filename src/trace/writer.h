/*
 * Writes a trace, which is a directory that only its owner can read. The trace is valid CTF at
 * every moment, so it can be read after SIGKILL or a full disk; until it is finished, readers say
 * that it is incomplete. One thread at a time may use a writer. The caller must ignore SIGXFSZ, or
 * reaching `ulimit -f` would kill it.
 */
#pragma once

#include "base/error.h"
#include "trace/event.h"
#include "trace/packet.h"

struct trace_writer;

/*
 * `path` must be new or an empty directory. With `replace` it may also be a trace, but nothing else
 * is ever removed. The clock's frequency may be a first estimate. Returns NULL on failure.
 * With a NULL `path` there is no trace, and the writer only checks events for a packet_taker.
 */
struct trace_writer *trace_writer_create(const char *path, bool replace,
                                         const struct trace_clock *clock, struct error *error);

/*
 * These change the metadata, which is written again before the next events are. A new frequency
 * applies to the whole trace, including the events that are already written.
 */
void trace_writer_set_frequency(struct trace_writer *writer, uint64_t frequency);
void trace_writer_set_property(struct trace_writer *writer, const char *name, const char *value);

/*
 * Declares a class, at any time during the recording, and sets `id` for use in its events' headers.
 * The class is copied, and an equal class gets the same id. Ids count from 1, and events with a low
 * id have the smallest headers.
 */
bool trace_writer_add_class(struct trace_writer *writer, const struct trace_class *class,
                            uint32_t *id, struct error *error);

enum trace_write_result {
    TRACE_WRITTEN,
    /* The events before the bad one were written. The next call must start with a full header. */
    TRACE_MALFORMED,
    /* A write failed, as on a full disk. The trace ends here, and every later write fails too. */
    TRACE_FAILED,
};

/*
 * Writes any number of whole events from one buffer, encoded as trace/event.h says. Each is
 * checked, since a traced program can overwrite its buffer. `*time` is the time of the buffer's
 * previous event (0 at first), and is advanced to that of the last one written. Buffers may be
 * written in any order, and there is nothing to open or close for a thread. Each call costs about
 * 80 bytes and three system calls.
 */
enum trace_write_result trace_write_events(struct trace_writer *writer,
                                           const struct trace_origin *origin, uint64_t *time,
                                           const void *events, size_t size, struct error *error);

/*
 * Records that `count` events were dropped at about `time`. For a CPU, a count of 0 marks the
 * moment at which it stopped dropping events.
 */
bool trace_write_loss(struct trace_writer *writer, const struct trace_origin *origin, uint64_t time,
                      uint64_t count, struct error *error);

/* The packet's events have been checked. Its `lost` counts only the losses in it. */
typedef void packet_taker(void *context, const struct packet *packet, const void *events);

/* From now on, the two functions above give their packets to `take` and do not write them. */
void trace_writer_divert(struct trace_writer *writer, packet_taker *take, void *context);
/* Writes a packet without checking it, as when it was diverted earlier. */
bool trace_write_packet(struct trace_writer *writer, const struct packet *packet,
                        const void *events, struct error *error);

/* The schema grows as classes are added. */
const struct trace_schema *trace_writer_schema(const struct trace_writer *writer);
/* Brings the metadata on disk up to date, and returns how many bytes the trace has with it. */
uint64_t trace_writer_size(struct trace_writer *writer);

struct trace_totals {
    uint64_t events;  /* written, without the sdtkit:lost events */
    uint64_t offered; /* given to trace_write_events(), whether written or not */
    uint64_t lost;
    uint64_t bytes; /* in the data files */
};

struct trace_totals trace_writer_totals(const struct trace_writer *writer);

/* Marks the trace complete and frees the writer. Fails if any write failed. */
bool trace_writer_finish(struct trace_writer *writer, uint64_t end_ticks, struct error *error);
/* Removes the trace and frees the writer, as when the command could not be started. */
void trace_writer_discard(struct trace_writer *writer);
