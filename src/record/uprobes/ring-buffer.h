/* Reads one of BPF's ring buffers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring_buffer {
    int descriptor; /* is not closed with it */
    size_t size;
    uint64_t *consumed;
    const uint64_t *produced; /* the records start a page later */
};

bool ring_buffer_map(struct ring_buffer *ring, int descriptor, size_t size);
/* Takes the records that are there now, and none that come meanwhile. */
void ring_buffer_drain(const struct ring_buffer *ring,
                       void (*take)(void *context, const void *record), void *context);
void ring_buffer_unmap(const struct ring_buffer *ring);
