/* How many threads a scan uses. */
#pragma once

#include <stddef.h>

enum {
    MAX_THREADS = 8,
};

/* One for each processor that we may run on, up to MAX_THREADS. The caller's thread counts. */
size_t thread_count(void);
