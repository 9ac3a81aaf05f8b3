/* What x86-64.h has, for libsdtkit on processors that have no agent. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    int saved = errno;
    long result = syscall(number, a, b, c, d, e, f);

    result = result == -1 ? -errno : result;
    errno = saved;
    return result;
}

/* The control block says that neither of these can be used. */
static inline uint64_t machine_counter(void)
{
    return 0;
}

static inline uint64_t machine_thread_pointer(void)
{
    return 0;
}

#define MACHINE_TID_OFFSETS 0
#define MACHINE_SYSCALL_STACK 0
