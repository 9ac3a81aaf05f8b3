/* Chooses a ring for a hit, when a signal may have interrupted other hits of the thread. */
#pragma once

#include "runtime/buffers.h"

#pragma GCC visibility push(hidden)

/* `mark` is a variable in the hit's frame. Once it is overwritten, the hit is known to be over. */
static inline void holders_hold(struct ring *ring, uintptr_t *mark)
{
    *mark = (uintptr_t)ring;
    ring_hold(ring, mark);
}

/* Returns NULL if all the thread's rings may still be in use, and it cannot take another. */
struct ring *holders_choose_ring(int tid);

#pragma GCC visibility pop
