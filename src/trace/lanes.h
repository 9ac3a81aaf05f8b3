/*
 * Puts packets into data files. Time may not go back within a CTF file, so packets that overlap in
 * time need different files; all others share them, however many threads come and go. A lane is
 * the file that is being filled, and its successors.
 *
 * CTF readers refuse a file that ends inside a packet, and neither a full disk nor SIGKILL spares
 * a write(). So a file starts as one empty packet that spans a hole. Events go into its padding,
 * followed by the header of an empty packet that spans the rest. One small write, within a page,
 * then turns the first header into theirs. Closing cuts the empty packet off.
 */
#pragma once

#include "trace/directory.h"
#include "trace/packet.h"

struct lanes {
    const struct trace_directory *directory;
    VEC(struct lane) all;
    unsigned file_count;
    uint64_t packet_count; /* of those with events */
    uint64_t size;         /* of all files, once closed */
};

/* The packet needs its events_size, times and origin; `lost` counts only its own losses. */
bool lanes_append(struct lanes *lanes, struct packet packet, const void *events,
                  struct error *error);
/* Frees the lanes, even on failure. */
bool lanes_close(struct lanes *lanes, struct error *error);
