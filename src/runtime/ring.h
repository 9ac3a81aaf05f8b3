/*
 * A thread's buffer of encoded events, in memory that it shares with the recorder.
 *
 * `head` and `tail` only grow; a position's offset in the data is its remainder by the size. An
 * event is never split: the one that crosses the end runs on into spare room, `lap_end` says where
 * it stopped, and the next lap leaves that many bytes unused. Storing `head` commits an event, so a
 * thread that dies in the middle of one leaves nothing behind.
 */
#pragma once

#include "runtime/capture.h"

enum {
    MAX_RINGS = 256,
    RING_MIN_SIZE = 128 * 1024,
    /* A ring's memory has its struct, its data and the spare room. Any page size divides it. */
    RING_OVERHEAD = 64 * 1024,
    RING_DATA_OFFSET = 256,
    RING_SPARE = RING_OVERHEAD - RING_DATA_OFFSET,
};

struct ring {
    /* Written by its thread, once the recorder has handed it out zeroed. */
    _Alignas(128) uint64_t head;
    uint64_t limit;    /* before this position a plain event needs no further check */
    uint64_t previous; /* the time of the last event */
    uint64_t holder;   /* an address in the frame of the hit that is being written, or 0 */
    uint64_t key;      /* the process's token ^ the thread pointer, or 0 if tasks share it */
    int32_t tid;       /* as the thread knows it */
    bool has_sought_key, has_sought_sequence;
    bool is_adopted;      /* a hit checks this once it holds the ring; see buffers_give_up() */
    uint64_t *sequence;   /* the thread's rseq.rseq_cs, or NULL; see pages.h */
    uint64_t reading;     /* the page that the hit is reading directly, or 0 */
    uint64_t no_sequence; /* written in its place, and never read */
    uint64_t token;
    uint64_t turn; /* higher for a ring that its thread took up more recently */
    uint64_t lap_end;
    uint64_t lost;

    _Alignas(128) uint64_t tail;
    uint32_t is_waiting; /* a futex: the thread sleeps until there is room */
};

_Static_assert(sizeof(struct ring) <= RING_DATA_OFFSET, "the data follows the struct");
_Static_assert((int)RING_SPARE >= (int)CAPTURE_MAX_SIZE, "any event must fit past the end");

static inline uint8_t *ring_data(struct ring *ring)
{
    return (uint8_t *)ring + RING_DATA_OFFSET;
}
