/*
 * Surrounds the writing of one event with a hold (sdtkit/abi.h), and ends the hold even if a signal
 * handler leaves by longjmp(). Otherwise sdtkit_trace_stop() would wait for that hit for ever.
 *
 * glibc's longjmp() runs the cleanup buffers of the frames that it discards, which is how its own
 * printf() gives up the stream's lock. Other C libraries do not, so there a jump leaves the hold.
 */
#pragma once

#include <pthread.h>

#include "library/event-writer.h"
#include "library/readers.h"

struct guard {
    struct event event;
    struct sdtkit_hold_ hold;
#ifdef __GLIBC__
    struct _pthread_cleanup_buffer cleanup;
#endif
};

/* Declares a guard that lasts to the end of the scope. */
#define GUARD(name)                                                                                \
    __attribute__((cleanup(guard_end))) struct guard name;                                         \
    guard_begin(&(name))

#ifdef __GLIBC__
/* glibc exports these, but its headers no longer declare them. */
#pragma GCC visibility push(default)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);
#pragma GCC visibility pop

/* The jump may have come at any instruction, so this assumes nothing about how far the hit got. */
static inline void guard_abandon(void *argument)
{
    struct guard *guard = argument;
    struct ring *ring = guard->event.ring;

    if (ring && ring->holder == (uintptr_t)&guard->event)
        ring_release(ring);
    guard->event.ring = NULL;
    sdtkit_release_(&guard->hold);
}
#endif

TRACE_INLINE void guard_begin(struct guard *guard)
{
    unsigned long *word = sdtkit_word_ ? sdtkit_word_ : readers_own_word();

    guard->event.ring = NULL;
    guard->hold = (struct sdtkit_hold_){word, __atomic_load_n(word, __ATOMIC_RELAXED)};
#ifdef __GLIBC__
    _pthread_cleanup_push(&guard->cleanup, guard_abandon, guard);
#endif
    sdtkit_acquire_();
}

TRACE_INLINE void guard_end(struct guard *guard)
{
    /* Once the hold has ended, the ring may be unmapped. */
    guard->event.ring = NULL;
    sdtkit_release_(&guard->hold);
#ifdef __GLIBC__
    _pthread_cleanup_pop(&guard->cleanup, false);
#endif
}
