/* The program's own trace, which a process of its own collects. */
#pragma once

#include <stdint.h>

/* The number of the trace, from 1, or 0 if there is none. It stays mapped for whoever holds. */
extern uint32_t trace_number;

static inline uint32_t trace_current(void)
{
    return __atomic_load_n(&trace_number, __ATOMIC_ACQUIRE);
}
