/* The program's own trace. A separate process, `sdtkit collect`, writes it to disk. */
#pragma once

#include <stdint.h>

/*
 * Traces are numbered from 1, and this is 0 while there is none. A reader (readers.h) that sees
 * another value can use the trace's memory until it leaves.
 */
extern uint32_t trace_number;

static inline uint32_t trace_current(void)
{
    return __atomic_load_n(&trace_number, __ATOMIC_ACQUIRE);
}
