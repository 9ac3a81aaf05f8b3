/* The recorder's side of the rings that the BPF programs fill. */
#pragma once

#include "base/error.h"
#include "record/kernel/queues.h"

struct cpu_ring {
    struct record_ring *shared;
    struct queue *queue;
    uint64_t last_time; /* of the last record */
    uint64_t lost;      /* how many losses have been reported so far */
};

/* Set the first members, and zero the rest. */
struct cpu_rings {
    size_t count;
    uint64_t size;
    uint64_t secret;

    VEC(struct cpu_ring) all;
};

static inline size_t cpu_rings_stride(const struct cpu_rings *rings)
{
    return sizeof(struct record_ring) + rings->size + RING_OVERRUN;
}

bool cpu_rings_map(struct cpu_rings *rings, int map, struct queues *queues, struct error *error);
/* Fills the queues. Returns the time before which they are complete, at most `now`. */
uint64_t cpu_rings_drain(struct cpu_rings *rings, uint64_t now, bool is_last);
void cpu_rings_free(struct cpu_rings *rings);
