/*
 * Writes packets to data files. Time may not go back within a CTF file, so packets that overlap in
 * time need different files. All other packets share files, however many threads come and go. A
 * lane is one such sequence of packets; when its file is full, it continues in a new one.
 *
 * CTF readers refuse a file that ends inside a packet, and a full disk or SIGKILL can cut any
 * write() short. To keep each file valid at every moment:
 *
 * 1. A new file is sparse, and holds one empty packet whose padding reaches to the end.
 * 2. New events are written into that padding, and after them the header of another empty packet.
 * 3. One small write, which cannot be torn, replaces the old empty header with the events' header.
 * 4. Closing the file truncates the last empty packet away.
 */
#pragma once

#include "trace/directory.h"
#include "trace/packet.h"

struct lanes {
    const struct trace_directory *directory;
    VEC(struct lane) all;
    unsigned file_count;
    uint64_t packet_count; /* leaves out empty packets */
    uint64_t size;         /* in bytes, that the files will have in all once they are closed */
};

/*
 * Set the packet's `events_size`, times and `origin`. Its `lost` must count only the losses in this
 * packet; this function makes it the file's running total.
 */
bool lanes_append(struct lanes *lanes, struct packet packet, const void *events,
                  struct error *error);
/* Truncates and closes every file. Frees the lanes even if that fails. */
bool lanes_close(struct lanes *lanes, struct error *error);
