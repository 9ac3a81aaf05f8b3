/* Reads the events of one data file, a packet at a time. */
#pragma once

#include "trace/decode.h"
#include "trace/directory.h"
#include "trace/packet.h"

struct data_file {
    /* The caller sets these, and fd to -1. */
    const struct trace_directory *directory;
    const struct trace_schema *schema;
    const char *name;
    bool stays_open;
    int fd;

    off_t size;
    off_t offset; /* of the packet */
    struct packet packet;
    uint8_t *events; /* NULL until the packet is loaded */
    struct event_cursor cursor;
    const uint8_t *event; /* the start of the one that the cursor found */
};

/* Where these return false, the error is set if the file is damaged and untouched at its end. */

/* Goes to the next packet that has events, and reads its header. */
bool data_file_next_packet(struct data_file *file, struct error *error);
/* Reads the packet's events, and puts the cursor before the first. */
bool data_file_load_packet(struct data_file *file, struct error *error);
bool data_file_fail(const struct data_file *file, const uint8_t *event, const char *fault,
                    struct error *error);

/* The packet must have an event left. */
TRACE_INLINE bool data_file_next_event(struct data_file *file, struct error *error)
{
    const uint8_t *event = file->event = file->cursor.next;
    uint64_t previous = file->cursor.time;
    const char *fault = event_cursor_step(&file->cursor, file->schema);

    if (!fault && (file->cursor.time < previous || file->cursor.time > file->packet.last_time))
        fault = "an event's time is out of order";
    return !fault || data_file_fail(file, event, fault, error);
}

void data_file_close(struct data_file *file);
