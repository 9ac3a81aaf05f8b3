/*
 * Knows which threads may be using a list of probes, or the trace. A thread that fires only stores
 * the current epoch in a word of its own; see sdtkit/abi.h.
 */
#pragma once

#include <sdtkit/abi.h>

/* Spares the first hit a system call that can take milliseconds. */
void readers_prepare(void);

/* Whether this thread is in a probe function, or between a reserve and its commit. */
bool readers_include_caller(void);

/* Starts an epoch. Those who begin in it see all that was stored before the call. */
unsigned long readers_advance(void);
bool readers_have_left(unsigned long epoch);
/* Orders the caller after threads that have ended, whose rings it may be given. */
void readers_see_departed(void);

/* For the child of a fork. */
void readers_forget_others(void);
