#include "scan/threads.h"

#include <sched.h>

size_t thread_count(void)
{
    cpu_set_t processors;

    if (sched_getaffinity(0, sizeof processors, &processors) != 0)
        return MAX_THREADS;

    size_t count = CPU_COUNT(&processors);
    return count < MAX_THREADS ? count : MAX_THREADS;
}
