#include "record/ptrace/stops.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/ptrace/redirect.h"
#include "record/ptrace/sigtrap.h"
#include "record/ptrace/tracees.h"
#include "record/ptrace/traps.h"

static void claim_child(struct tracees *tracees, struct task *parent, uint64_t now)
{
    struct process *process = parent->process;
    enum task_state state =
        parent->state == TASK_HELD && !tracees->is_released ? TASK_HELD : TASK_LEAVING;
    unsigned long message;

    if (ptrace(PTRACE_GETEVENTMSG, parent->tid, NULL, &message) != 0)
        return;

    pid_t tid = (pid_t)message, parent_tid = parent->tid;
    bool has_stopped = task_find(tracees, tid);
    if (process && syscall(SYS_tgkill, process->pid, tid, 0) != 0)
        process = process_new(tid, process->address_space);

    struct task *child = task_put(tracees, tid, state, process);
    parent = task_find(tracees, parent_tid);

    bool is_first_fork = process && process != parent->process && !parent->has_forked;
    if (is_first_fork && tracees->is_attached && state == TASK_HELD &&
        !proc_shares_memory(parent_tid, tid))
        traps_renew(process->address_space, tid);
    parent->has_forked |= is_first_fork;
    child->paid_off = parent->paid_off;
    task_limit_credit(child, now);
    if (process)
        sigtrap_take_child(tracees, parent, child, has_stopped);
    if (has_stopped && state == TASK_LEAVING)
        tracees_leave(tracees, child, 0);
    else if (has_stopped)
        task_resume(child, 0, now);
}

/* LeakSanitizer starts a thread that may not be traced, and that traces all the others. */
static bool starts_leak_check(const struct syscall *call)
{
    return call->number == SYS_clone &&
           call->arguments[0] == (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED);
}

static void release_for_leak_check(struct tracees *tracees, struct task *checker)
{
    traps_remove(checker->process->address_space, checker->tid);
    VEC_EACH (task, &tracees->tasks)
        if (task->process == checker->process && task != checker)
            task_ask_to_leave(task);
    checker->state = TASK_LAST;
}

/* Returns false if the thread is not to be resumed. */
static bool take_syscall(struct tracees *tracees, struct task *task, uint64_t now)
{
    struct __ptrace_syscall_info stop;

    if (ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, sizeof stop, &stop) <= 0)
        return true;
    if (stop.op == PTRACE_SYSCALL_INFO_EXIT) {
        task->mask = thread_mask(task->tid);
        wait_take_exit(&task->wait, task->tid, stop.exit.rval, now);
        return true;
    }

    struct syscall call = {(uint16_t)stop.arch, stop.entry.nr, {0}};
    memcpy(call.arguments, stop.entry.args, sizeof call.arguments);
    if (task->state == TASK_HELD && starts_leak_check(&call)) {
        release_for_leak_check(tracees, task);
        return false;
    }
    if (task->process && !task->process->address_space->has_trap_sites)
        task_limit_credit(task, now);
    task_pay_for_call(task, now);
    wait_take_entry(&task->wait, &call, now);
    return !task->process || sigtrap_take_entry(tracees, task, &call);
}

/* Returns false if the thread is not to be resumed. May change the signal to resume with. */
static bool take_signal(struct tracees *tracees, const struct stop_listener *listener,
                        struct task *task, int *signal, uint64_t now)
{
    siginfo_t cause;

    if (*signal != SIGTRAP || !task->process ||
        ptrace(PTRACE_GETSIGINFO, task->tid, NULL, &cause) != 0) {
        *signal = redirect_take_signal(tracees, task, *signal);
        wait_take_signal(&task->wait, task->tid, *signal, now);
        return true;
    }

    /* A SIGTRAP that is blocked and pending takes the place of a breakpoint's. */
    bool is_forced = cause.si_code == SI_KERNEL || cause.si_code == TRAP_BRKPT;
    if ((is_forced || task->mask & SIGNAL_BIT(SIGTRAP)) &&
        listener->breakpoint(listener->context, task->tid, task->process)) {
        *signal = sigtrap_take_hit(tracees, task, is_forced ? 0 : SIGTRAP);
        return true;
    }
    if (!is_forced && sigtrap_is_ignored(tracees, task))
        *signal = 0;
    wait_take_signal(&task->wait, task->tid, *signal, now);
    return !*signal || sigtrap_deliver(tracees, task);
}

void stops_handle(struct tracees *tracees, const struct stop_listener *listener, pid_t tid,
                  int status, uint64_t now)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    struct task *task = task_find(tracees, tid);
    bool is_job_control = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    bool is_syscall = signal == SYSCALL_STOP;

    if (!task) {
        task_put(tracees, tid, TASK_UNCLAIMED, NULL);
        return;
    }
    if (tracees->is_released && task->state == TASK_HELD)
        task->state = TASK_LEAVING;
    if (event == PTRACE_EVENT_STOP) {
        wait_take_signal(&task->wait, tid, is_job_control ? signal : 0, now);
        if (task->process)
            sigtrap_take_pause(tracees, task);
    } else if (event == PTRACE_EVENT_EXIT) {
        if (task_is_checked_at_exit(task) && !tracees->is_released)
            listener->exit(listener->context, task);
    } else if (event) {
        claim_child(tracees, task, now);
    } else if (is_syscall) {
        if (!take_syscall(tracees, task, now))
            return;
    } else if (!take_signal(tracees, listener, task, &signal, now)) {
        return;
    }
    if (event || is_syscall)
        signal = 0;

    task = task_find(tracees, tid);
    /* Detaching wakes a thread as a signal does, which would fail a call that it is entering. */
    bool is_in_call = is_syscall || (event && event != PTRACE_EVENT_STOP);
    if (task->state == TASK_LEAVING && is_in_call)
        ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
    if (task->state == TASK_LEAVING && !is_in_call)
        tracees_leave(tracees, task, signal);
    else if (is_job_control)
        ptrace(PTRACE_LISTEN, tid, NULL, NULL);
    else
        task_resume(task, signal, now);
}
