/*
 * Writes one event to the program's own trace. The caller must have a hold (sdtkit/abi.h) from
 * start to end, which keeps the trace's memory mapped.
 *
 * An event normally goes into the thread's ring. A thread that has no free ring sends the event to
 * the collector in a request, and may get a ring in the answer. The common case is inline here,
 * because the general path costs about twice as much.
 */
#pragma once

#include <string.h>
#include <time.h>

#include "library/classes.h"
#include "library/trace.h"
#include "runtime/buffers.h"

struct event {
    uint8_t *start;
    uint8_t *at; /* where the next field goes */
    uint64_t time;
    struct ring *ring; /* or NULL, and then the event goes in a request */
    bool is_plain;     /* it ends before the ring's limit, so committing it only moves the head */
    struct recorder_call call;
};

struct own_ring {
    struct ring *ring;
    uint64_t token; /* the ring is stale unless this equals threads.token, as after a fork */
};

extern __thread struct own_ring own_ring __attribute__((tls_model("initial-exec")));

bool event_begin_slowly(struct event *event, const struct sdtkit_class *class);
/* Ends an event that has begun. If it is not kept, it is counted as lost. */
void event_end_slowly(struct event *event, bool is_kept);
/* Counts an event that cannot be written. */
void event_lose(void);

TRACE_INLINE uint64_t event_now(void)
{
    struct timespec now;

    if (__builtin_expect(agent.control->uses_counter, 1))
        return machine_counter();
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

TRACE_INLINE struct ring *event_own_ring(void)
{
    return own_ring.token == __atomic_load_n(&threads.token, __ATOMIC_RELAXED) ? own_ring.ring
                                                                               : NULL;
}

/* The ring is noted first, so that library/guard.h can release it after a jump. */
TRACE_INLINE void event_hold_ring(struct event *event, struct ring *ring)
{
    event->ring = ring;
    ring_hold(ring, event);
}

TRACE_INLINE void event_start_in_ring(struct event *event, struct ring *ring, uint32_t id)
{
    uint64_t now = event_now(), previous = ring->previous;

    event->time = now > previous ? now : previous;
    event->start = ring_place(ring);
    event->at = trace_put_header(event->start, id, event->time, previous);
}

/* Returns false if there is no trace, or the event has been counted as lost. */
TRACE_INLINE bool event_begin(struct event *event, const struct sdtkit_class *class)
{
    uint32_t trace = trace_current();

    if (!trace)
        return false;

    uint64_t registration = __atomic_load_n(&class->registration, __ATOMIC_RELAXED);
    struct ring *ring = event_own_ring();
    if (__builtin_expect(ring && !ring->holder && registration >> 32 == trace, 1)) {
        event_hold_ring(event, ring);
        if (__builtin_expect(ring->head + (class->max_size - CAPTURE_MAX_PLAIN_SIZE) < ring->limit,
                             1)) {
            event->is_plain = true;
            event_start_in_ring(event, ring, (uint32_t)registration);
            return true;
        }
        ring_release(ring);
    }
    return event_begin_slowly(event, class);
}

TRACE_INLINE void event_commit(struct event *event)
{
    if (__builtin_expect(event->is_plain && event->ring, 1)) {
        ring_commit_plain(event->ring, event->at - event->start, event->time);
        ring_release(event->ring);
    } else {
        event_end_slowly(event, true);
    }
}

/* Returns the end of the field. A precision that is not negative limits the text, as in printf. */
uint8_t *event_put_string(uint8_t *at, const char *text, int precision);
/* Writes a whole event, from the arguments of the class's format. */
void event_write_arguments(struct event *event, const struct sdtkit_class *class,
                           va_list arguments);
