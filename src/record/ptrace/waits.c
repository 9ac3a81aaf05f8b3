#include "record/ptrace/waits.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>

#include "record/process/machine.h"
#include "record/process/proc.h"

/* The kernel's own errors for a call that it may restart. */
enum {
    FIRST_RESTART = 512,
    LAST_RESTART = 516,
};

static bool is_ignored(pid_t tid, int signal)
{
    bool by_default =
        signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
    struct proc_status status;

    return proc_status(tid, &status) &&
           (status.ignored_signals & SIGNAL_BIT(signal) ||
            (by_default && !(status.caught_signals & SIGNAL_BIT(signal))));
}

/* Whether a signal is to be handled is not known yet, so this may have to be undone. */
static void repeat(struct wait *wait, struct machine_state *state, uint64_t now)
{
    struct syscall_timeout timeout;

    if (!syscall_get_timeout(&wait->call, state->tid, &timeout))
        return;
    if (now - wait->since >= timeout.nanoseconds) {
        machine_end_call(state, timeout.result, state->pc);
        return;
    }
    wait->state = WAIT_REWOUND;
    wait->deadline = timeout.nanoseconds == SYSCALL_ENDLESS ? SYSCALL_ENDLESS
                                                            : wait->since + timeout.nanoseconds;
    wait->pc = state->pc;
    machine_repeat_call(state, &wait->call);
}

void wait_take_entry(struct wait *wait, const struct syscall *call, uint64_t now)
{
    if (wait->state != WAIT_REWOUND)
        wait->since = now;
    wait->state = wait->state == WAIT_REWOUND ? WAIT_REPEATED : WAIT_ENTERED;
    wait->call = *call;
}

void wait_take_exit(struct wait *wait, pid_t tid, int64_t result, uint64_t now)
{
    /* EALREADY is how a second connect() times out. */
    bool is_cut_short = (wait->state >= WAIT_ENTERED && result == -EINTR) ||
                        (wait->state == WAIT_REPEATED && result == -EALREADY);
    struct machine_state state;

    wait->state = WAIT_BETWEEN;
    wait->was_cut_short = result <= -FIRST_RESTART && result >= -LAST_RESTART;
    if (is_cut_short && machine_get(&state, tid))
        repeat(wait, &state, now);
}

void wait_take_signal(struct wait *wait, pid_t tid, int signal, uint64_t now)
{
    struct machine_state state;

    if (wait->state == WAIT_UNSEEN && machine_get(&state, tid) && machine_call_has_failed(&state)) {
        wait->has_been_woken = true;
        wait->since = now;
        if (machine_get_call(&state, &wait->call))
            repeat(wait, &state, now);
    }
    /* A stop ends the wait without ptrace too, whatever signals follow it. */
    if (wait->state == WAIT_REWOUND && signal && !is_ignored(tid, signal) &&
        machine_get(&state, tid)) {
        wait->state = WAIT_BETWEEN;
        machine_end_call(&state, -EINTR, wait->pc);
    }
}

uint64_t wait_poll(struct wait *wait, pid_t tid, uint64_t now)
{
    if (wait->state != WAIT_REPEATED)
        return SYSCALL_ENDLESS;
    if (now >= wait->deadline) {
        wait->deadline = SYSCALL_ENDLESS;
        ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
    }
    return wait->deadline - now;
}
