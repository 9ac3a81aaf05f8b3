/*
 * Read-copy-update (RCU) for the lists of probe functions and for the trace's memory.
 *
 * A reader is a thread that is in a hit. On entry it stores the current epoch in a word of its own,
 * and on leaving it clears the word; sdtkit/abi.h has that code, and calls it a hold. To free
 * something, a writer unlinks it, starts a new epoch, and waits until no word has an older one.
 *
 * A lock would make threads that fire wait for each other's cache line, and is not safe in a signal
 * handler.
 */
#pragma once

#include <sdtkit/abi.h>

/* Registers for membarrier(), which can take milliseconds, so that the first hit need not. */
void readers_prepare(void);

/* Gives the calling thread a word if it has none yet. */
unsigned long *readers_own_word(void);
/* Whether this thread is a reader now, as in a probe function or before a commit. */
bool readers_include_caller(void);

/* Starts an epoch, and returns it. Readers that begin in it see all stores made before the call. */
unsigned long readers_advance(void);
/* Whether every reader that began before the epoch has left, or its thread has ended. */
bool readers_have_left(unsigned long epoch);
/* Makes the stores of threads that have ended visible. Call it before reusing one's ring. */
void readers_see_departed(void);

/* In the child of a fork, frees the words of the threads that were not copied. */
void readers_forget_others(void);
