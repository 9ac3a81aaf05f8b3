/*
 * Under ptrace even an ignored signal wakes a thread, and a few system calls then fail with EINTR.
 * This makes them go on waiting.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct wait {
    enum {
        WAIT_NONE, /* in the other states the thread must stop at system calls */
        WAIT_RESTARTING,
        WAIT_RUNNING,
        WAIT_INTERRUPTED,
    } state;
    uint64_t since;   /* the first interruption, in nanoseconds */
    uint64_t timeout; /* the program's own argument */
};

void wait_take_signal(struct wait *wait, pid_t tid, int signal, uint64_t now);
void wait_take_syscall(struct wait *wait, pid_t tid, uint64_t now);
