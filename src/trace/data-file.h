/* Reads the events of one data file, a packet at a time. */
#pragma once

#include "trace/decode.h"
#include "trace/directory.h"
#include "trace/packet.h"

struct data_file {
    /* The caller sets these five members, with `fd` at -1, and zeroes the rest. */
    const struct trace_directory *directory;
    const struct trace_schema *schema;
    const char *name;
    bool stays_open; /* if false, the file is opened again for each read */
    int fd;

    off_t size;
    off_t offset; /* of the current packet in the file */
    struct packet packet;
    uint8_t *events; /* the packet's encoded events; NULL until they are loaded */
    struct event_cursor cursor;
    const uint8_t *event; /* the start of the current event's header */
};

/* These return false at the end of the file, and for a damaged file. Only damage sets the error. */

/* Moves to the next packet that has events, and reads only its header. */
bool data_file_next_packet(struct data_file *file, struct error *error);
/* Reads the packet's events, and puts the cursor before the first. */
bool data_file_load_packet(struct data_file *file, struct error *error);
/* Moves the cursor to the next event. The loaded packet must have one left. */
bool data_file_next_event(struct data_file *file, struct error *error);

void data_file_close(struct data_file *file);
