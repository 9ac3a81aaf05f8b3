/*
 * Under ptrace even an ignored signal wakes a thread, as does our own request to stop, and a few
 * system calls then fail with EINTR. This makes them go on waiting.
 *
 * The call is repeated as it was, and we end it when the first one would have timed out. So nothing
 * is left to put back if we leave in the meantime.
 */
#pragma once

#include "record/process/syscall.h"

/* Times are in nanoseconds. */
struct wait {
    enum {
        WAIT_UNSEEN,  /* the thread has been running without stops at system calls */
        WAIT_BETWEEN, /* it is in no call; in the later states it must stop at system calls */
        WAIT_ENTERED,
        WAIT_REWOUND, /* it is about to make the call again */
        WAIT_REPEATED,
    } state;
    struct syscall call;
    uint64_t since;
    uint64_t deadline; /* of a call that is repeated, until we have woken it; or SYSCALL_ENDLESS */
    uint64_t pc;       /* at which it was rewound */
    bool has_been_woken; /* once it has, the starts of its later waits are timed */
    bool was_cut_short;  /* its last call was interrupted, and is likely to be retried */
};

void wait_take_entry(struct wait *wait, const struct syscall *call, uint64_t now);
void wait_take_exit(struct wait *wait, pid_t tid, int64_t result, uint64_t now);
/* For a thread that has stopped to take a signal. `signal` is 0 if the recorder interrupted it. */
void wait_take_signal(struct wait *wait, pid_t tid, int signal, uint64_t now);
/* Wakes the thread if its time is up. Returns how long there is to go. */
uint64_t wait_poll(struct wait *wait, pid_t tid, uint64_t now);
