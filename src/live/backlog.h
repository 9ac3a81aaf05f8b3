/*
 * Holds a recording's packets in memory, so that they can be read in order of time, and then be
 * written or dropped. All times are in ticks.
 *
 * Packets arrive out of order, since each thread's buffer is emptied on its own. So everything here
 * works up to a `limit`: a time so long ago that the events before it have arrived. Each limit must
 * be given to backlog_read() first, and to the other functions after that.
 *
 * No buffer is emptied while events are read, so reading those of a whole poll at once would hold
 * up a busy program. Instead `read_more` is asked to read about as much as each packet brings.
 */
#pragma once

#include "record/output/output.h"
#include "trace/reader.h"

struct backlog {
    /* The caller may set these three. The limit is for backlog_read(). */
    void (*read_more)(void *context, uint64_t limit);
    void (*note_origin)(void *context, const struct trace_origin *origin); /* of each packet */
    void *context;

    struct output *output;
    const struct trace_schema *schema;
    struct held_packet *oldest; /* a list, in order of arrival */
    struct held_packet **end;
    uint64_t size;                    /* of the list, in bytes of memory */
    VEC(struct held_packet *) unread; /* those with events that backlog_read() has not reached */
    uint64_t earliest_arrival; /* the first time in any packet that came since the last write */
    uint64_t unread_size;
    uint64_t usual_unread_size; /* what the latest poll left, or 0 until the next packet arrives */
    uint64_t limit;             /* the latest that was handed out */
    uint64_t settled;           /* the greatest that may be */
    uint64_t last_poll;
    unsigned poll_count;
    uint64_t arrived; /* how many bytes; the caller may reset this */
    uint64_t horizon; /* events before this time may have been dropped, and no later one has */
    uint64_t dropped; /* how many; the caller may reset this */
};

/* From now on the output's packets come here. The backlog must not move. */
void backlog_start(struct backlog *backlog, struct output *output);
/* Call this once for each poll, after the buffers have been emptied. Returns the new limit. */
uint64_t backlog_settle(struct backlog *backlog);

/* An event's `time` is in ticks here. */
typedef void backlog_reader(void *context, struct trace_event *event);

/*
 * Passes on the unread events before `limit` whose classes are `wanted`, earliest first. `wanted`
 * has an element for each class of the schema, or is NULL for none.
 */
void backlog_read(struct backlog *backlog, uint64_t limit, const bool *wanted,
                  backlog_reader *reader, void *context);

/* Drops the oldest packets until those that have been read take no more than `capacity` bytes. */
void backlog_shrink(struct backlog *backlog, uint64_t capacity);
/* Drops the events before the horizon that are left, so that every thread starts there. */
void backlog_cut_at_horizon(struct backlog *backlog);
/* Returns the latest limit, up to this one, for which backlog_write() needs at most `room` bytes.
 */
uint64_t backlog_fit(const struct backlog *backlog, uint64_t limit, uint64_t room);
/* Returns a limit that has about `size` bytes before it, or UINT64_MAX if there are fewer. */
uint64_t backlog_estimate_limit(const struct backlog *backlog, uint64_t size);
/* Moves the events before `limit` to the trace. A failure goes to the output. */
void backlog_write(struct backlog *backlog, uint64_t limit);
void backlog_free(struct backlog *backlog);
