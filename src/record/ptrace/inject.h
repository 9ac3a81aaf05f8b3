/*
 * Makes a stopped thread call rt_sigaction() for us, since ptrace can neither read nor set a
 * signal's action. Stops are only looked at here, so the last one is still there for waitpid().
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Waits for a stop. Returns its event << 8 | its signal, or 0 if the thread has ended. */
int inject_await(pid_t tid);
/* Like inject_await(), but returns 0 at once unless a stop is waiting to be reported. */
int inject_peek(pid_t tid);
/*
 * Asks for a stop, and waits for it. Returns 0 too if the thread is in a sleep that cannot be
 * interrupted, at once or after a while: a parent in vfork() may be waiting for us through its
 * child.
 */
int inject_stop(pid_t tid, bool is_patient);

struct injection {
    pid_t tid;             /* stopped for a signal or by PTRACE_EVENT_STOP */
    int signal;            /* its signal, which is queued again and then zeroed here */
    uint64_t *instruction; /* caches the address of a system call instruction; 0 at first */
};

/* Returns SIGTRAP's handler, or 0. If that is the default, `handler` takes its place first. */
uint64_t inject_handler(struct injection *injection, uint64_t handler);
