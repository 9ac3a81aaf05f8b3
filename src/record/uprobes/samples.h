/* The ring through which uprobes hand over their samples, and the hit that a sample stands for. */
#pragma once

#include "record/kernel/bpf/records.h"
#include "record/process/hit.h"

struct sample_ring {
    uint64_t *consumed;
    const uint64_t *produced; /* the samples start a page later */
};

bool sample_ring_map(struct sample_ring *ring, int descriptor);
void sample_ring_drain(const struct sample_ring *ring,
                       void (*take)(void *context, const struct sample *sample), void *context);
void sample_ring_unmap(const struct sample_ring *ring);

/* The hit's fields last until the next call. */
struct hit sample_decode(const struct sample *sample, struct target *target);
