/* The recorder's side of the memory that it shares with agents. See runtime/protocol.h. */
#pragma once

#include "base/error.h"
#include "runtime/protocol.h"

struct shared_options {
    bool once;
    bool discard;
    bool only_traps;    /* no process gets the agent */
    uint64_t ring_size; /* a power of two, or 0 for no rings */
    bool for_library;   /* libsdtkit writes to the rings, so they need no agent */
};

/* What agents can write is never trusted, so the sizes are kept here too. */
struct shared {
    struct control *control;
    uint8_t *ring_memory;
    uint64_t ring_size;
    unsigned ring_count;
    uint64_t secret;
    int code_segment; /* -1 if there is to be no agent */
    int control_segment;
    int ring_segment;
    void *code;
    struct fast_start_table *fast_start_table; /* in that segment, or NULL */
};

static inline struct ring *shared_ring(const struct shared *shared, unsigned index)
{
    return (void *)(shared->ring_memory + index * (shared->ring_size + RING_OVERHEAD));
}

bool shared_open(struct shared *shared, const struct shared_options *options, bool uses_counter,
                 struct error *error);

/* Take the bell before looking for work, so that the sleep cannot miss a later ring. */
uint32_t shared_bell(const struct shared *shared);
void shared_sleep(const struct shared *shared, uint32_t bell, uint64_t nanoseconds);
/* Safe in a signal handler. */
void shared_ring_bell(const struct shared *shared);
void shared_wake(uint32_t *futex);

/* Tells the agents to stand down. */
void shared_close(struct shared *shared);
void shared_free(struct shared *shared);
