/* Memory for code that may run in a signal handler. It is never freed. */
#pragma once

#include <errno.h>
#include <sys/mman.h>

/* Returns zeroed memory or NULL, and keeps errno. */
static inline void *pages_map(size_t size)
{
    int saved = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    errno = saved;
    return pages == MAP_FAILED ? NULL : pages;
}
