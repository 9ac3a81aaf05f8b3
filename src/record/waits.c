#include "record/waits.h"

#include <errno.h>
#include <signal.h>

#include "record/arch/machine.h"
#include "record/proc.h"

enum {
    RESTART_UNLESS_HANDLED = 514, /* the kernel's ERESTARTNOHAND */
    MILLISECOND = 1000 * 1000,
};

static bool is_ignored(pid_t tid, int signal)
{
    bool by_default =
        signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
    struct proc_status status;

    return proc_status(tid, &status) &&
           (status.ignored_signals >> (signal - 1) & 1 ||
            (by_default && !(status.caught_signals >> (signal - 1) & 1)));
}

void wait_take_signal(struct wait *wait, pid_t tid, int signal, uint64_t now)
{
    struct machine_state state;
    struct machine_wait call;

    if (!machine_get(&state, tid) || !machine_get_wait(&state, &call) ||
        (call.result != -EINTR && call.result != -RESTART_UNLESS_HANDLED)) {
        wait->state = WAIT_NONE;
        return;
    }
    /* A stop ends the wait without ptrace too, whatever signals follow it. */
    if (!is_ignored(tid, signal)) {
        wait->state = WAIT_NONE;
        machine_end_wait(&state, -EINTR);
        return;
    }
    if (wait->state == WAIT_NONE)
        wait->since = now;
    wait->state = (int32_t)call.timeout > 0 ? WAIT_RESTARTING : WAIT_NONE;
    call.result = -RESTART_UNLESS_HANDLED;
    machine_set_wait(&state, &call);
}

/* With its whole timeout each time, a wait among many signals would never end. */
void wait_take_syscall(struct wait *wait, pid_t tid, uint64_t now)
{
    struct machine_state state;
    struct machine_wait call;

    if (wait->state == WAIT_NONE || wait->state == WAIT_INTERRUPTED || !machine_get(&state, tid) ||
        !machine_get_wait(&state, &call)) {
        wait->state = WAIT_NONE;
        return;
    }
    if (wait->state == WAIT_RESTARTING) {
        uint64_t waited = (now - wait->since) / MILLISECOND;

        wait->timeout = call.timeout;
        call.timeout = waited < (uint32_t)call.timeout ? call.timeout - waited : 0;
        wait->state = WAIT_RUNNING;
    } else {
        call.timeout = wait->timeout;
        wait->state = call.result == -EINTR ? WAIT_INTERRUPTED : WAIT_NONE;
    }
    machine_set_wait(&state, &call);
}
