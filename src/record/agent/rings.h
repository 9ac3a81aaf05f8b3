/* Hands rings out to threads, and empties them. See runtime/ring.h. */
#pragma once

#include <sys/types.h>

#include "record/agent/shared.h"
#include "trace/schema.h"

struct ring_reader {
    struct trace_origin origin; /* its tid is 0 while the ring is free */
    uint64_t tail;
    uint64_t time; /* of the last event that was taken */
    uint64_t lost;
    bool is_broken;
};

struct ring_consumer {
    /* Takes a copy of a run of encoded events. Returns false if the bytes are not whole events. */
    bool (*events)(void *context, const struct trace_origin *origin, uint64_t *time,
                   const uint8_t *bytes, size_t size);
    void (*loss)(void *context, const struct trace_origin *origin, uint64_t count);
    void *context;
    /* May be NULL. A thread has taken a ring without a request, and none of its events is read yet.
     */
    void (*claimed)(void *context, pid_t pid, uint32_t address_space);
};

/* Set the first members, and zero the rest. */
struct rings {
    const struct shared *shared;
    struct ring_consumer consumer;

    struct ring_reader readers[MAX_RINGS];
    unsigned used;
    unsigned refusals;   /* of a ring, since the last search for dead threads */
    size_t broken_count; /* rings that a program overwrote */
};

/* Returns the index of a ring, or -1 if living threads have them all. */
int rings_assign(struct rings *rings, const struct trace_origin *origin);
/* Passes the rings' events to the consumer. Unless `all`, skips rings that hold little. */
void rings_drain(struct rings *rings, bool all);
/* Empties and frees the rings of dead threads, and those of a process that has called exec. */
void rings_reclaim(struct rings *rings, pid_t replaced);
