#include "record/ptrace/tracees.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/agent/boot.h"
#include "record/ptrace/redirect.h"
#include "record/session/session.h"
#include "record/ptrace/sigtrap.h"
#include "record/ptrace/traps.h"

enum {
    /* A followed thread may become a held one, so both have the same options. */
    OPTIONS = PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
              PTRACE_O_TRACESYSGOOD,
    MAX_UNCLAIMED_AGE = 40,
};

static void detach(struct tracees *tracees, pid_t tid, int signal)
{
    ptrace(PTRACE_DETACH, tid, NULL, (long)signal);
    task_forget(tracees, task_find(tracees, tid));
}

static bool can_afford_calls(const struct task *task, uint64_t now)
{
    return task->state == TASK_HELD && task->process && task_has_credit(task, now) &&
           (task->process->layout->has_trap_sites || task->wait.has_been_woken);
}

static bool is_checked_at_exit(const struct task *task)
{
    const struct process *process = task->process;

    return process && process->pid == task->tid &&
           (process->layout->misses_loads || process->layout->has_trap_sites);
}

static void resume(struct task *task, int signal, uint64_t now)
{
    bool watches_syscalls = task->wait.state > WAIT_BETWEEN || can_afford_calls(task, now) ||
                            (task->process && task->process->layout->checks_leaks);

    if (!watches_syscalls)
        task->wait.state = WAIT_UNSEEN;
    else if (task->wait.state == WAIT_UNSEEN)
        task->wait.state = WAIT_BETWEEN;
    if (is_checked_at_exit(task))
        ptrace(PTRACE_SETOPTIONS, task->tid, NULL, (long)(OPTIONS | PTRACE_O_TRACEEXIT));
    /* A handler has a mask of its own, which shows at its first instruction. */
    if (signal && can_afford_calls(task, now))
        ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    ptrace(watches_syscalls ? PTRACE_SYSCALL : PTRACE_CONT, task->tid, NULL, (long)signal);
}

/* Those are asked for as a thread is resumed. One that we did not start may be deep in a wait. */
static bool needs_more_stops(const struct session *session, const struct process *process)
{
    const struct layout *layout = process->layout;

    return layout->checks_leaks || layout->misses_loads ||
           (layout->has_trap_sites && process->task_count == 1 && !session->is_attached);
}

static void ask_to_leave(struct task *task)
{
    if (ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL) == 0)
        task->state = TASK_LEAVING;
}

bool tracees_follow(struct tracees *tracees, pid_t tid)
{
    if (task_find(tracees, tid))
        return true;
    if (ptrace(PTRACE_SEIZE, tid, NULL, (long)OPTIONS) != 0)
        return false;
    task_put(tracees, tid, TASK_FOLLOWED, NULL);
    return true;
}

void tracees_unfollow(struct tracees *tracees, pid_t tid)
{
    struct task *task = task_find(tracees, tid);

    if (task)
        task->can_have_agent = false;
    if (task && task->state == TASK_FOLLOWED)
        ask_to_leave(task);
}

/* Returns how many threads it added, or -1. */
static int hold_threads(struct tracees *tracees, struct process *process)
{
    pid_list threads = {0};
    int added = 0;

    proc_threads(process->pid, &threads);
    VEC_EACH (tid, &threads) {
        const struct task *task = task_find(tracees, *tid);
        struct proc_status status;

        if (task && (task->process || task->state == TASK_UNCLAIMED))
            continue;
        if (tracees_follow(tracees, *tid)) {
            task_put(tracees, *tid, TASK_HELD, process);
            added++;
        } else if (proc_status(*tid, &status) && status.tracer != getpid() &&
                   !strchr("ZX", status.state)) {
            added = -1;
            break;
        }
    }
    VEC_FREE(&threads);
    return added;
}

bool tracees_hold(struct session *session, pid_t pid, const struct layout *layout)
{
    struct tracees *tracees = &session->tracees;
    struct process *process = process_find(tracees, pid);
    bool had_more_stops = process && needs_more_stops(session, process);
    bool had_traps = process && process->layout->has_traps;
    uint64_t now = clock_elapsed_nanoseconds(&session->clock);
    int added = 0;

    if (!process) {
        process = process_new(pid, layout);

        /* A thread that was being created as its creator was seized shows up a moment later. */
        while ((added = hold_threads(tracees, process)) > 0 &&
               (process->task_count > 1 || session->is_attached))
            usleep(1000);
    }
    if (!process->task_count) {
        free(process);
        errno = added < 0 ? EPERM : ESRCH;
        return false;
    }
    process->layout = layout;
    if (layout->has_traps && !had_traps)
        sigtrap_begin(tracees, process, now);
    VEC_EACH (task, &tracees->tasks) {
        if (task->process == process && process->task_count > 1 && !had_traps)
            task_limit_credit(task, now);
        if (task->process == process && added < 0)
            ask_to_leave(task);
        else if (task->process == process && needs_more_stops(session, process) && !had_more_stops)
            ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    }
    errno = EPERM;
    return added >= 0;
}

void tracees_set_layout(struct tracees *tracees, pid_t pid, const struct layout *layout)
{
    struct process *process = process_find(tracees, pid);

    if (process)
        process->layout = layout;
}

/* An exec ends all the threads of a process. Returns the one that called it. */
static struct task forget_threads(struct tracees *tracees, pid_t pid, struct trap_action *action)
{
    unsigned long former_tid = 0;

    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid);

    struct task *found = task_find(tracees, (pid_t)former_tid);
    struct task caller = found ? *found : (struct task){0};
    *action = sigtrap_after_exec(tracees, found ? found : &caller);
    task_forget(tracees, found);
    for (size_t i = tracees->tasks.count; i--;) {
        struct task *task = &tracees->tasks.items[i];

        if (task->tid == pid || (task->process && task->process->pid == pid))
            task_forget(tracees, task);
    }
    return caller;
}

static void handle_exec(struct session *session, pid_t pid)
{
    struct tracees *tracees = &session->tracees;
    struct trap_action action;
    struct task caller = forget_threads(tracees, pid, &action);

    rings_reclaim(&session->rings, pid);
    if (session->is_closed) {
        detach(tracees, pid, 0);
        return;
    }
    if (boot_agent(session, pid, &caller, action.is_owed)) {
        detach(tracees, pid, 0);
    } else {
        const struct layout *empty = layouts_get(&session->layouts, 0);

        task_put(tracees, pid, TASK_HELD, process_new(pid, empty))->process->action = action;
        layout_update(session, &(struct update){pid, pid, empty, NULL, true});
        if (action.is_owed)
            ptrace(PTRACE_INTERRUPT, pid, NULL, NULL);
        resume(task_find(tracees, pid), 0, clock_elapsed_nanoseconds(&session->clock));
    }
}

/* A thread that has hit a breakpoint may not have taken the signal yet, which would kill it. */
static void leave(struct tracees *tracees, struct task *task, int signal)
{
    struct proc_status status;

    if (task->process)
        traps_remove(task->process->layout, task->tid);
    if (task->process && proc_status(task->tid, &status) &&
        status.pending_signals & ~status.blocked_signals & SIGNAL_BIT(SIGTRAP) && task->age++ < 2)
        resume(task, signal, 0);
    else
        detach(tracees, task->tid, task->process ? sigtrap_leave(tracees, task, signal) : signal);
}

static void claim_child(struct session *session, struct task *parent, uint64_t now)
{
    struct tracees *tracees = &session->tracees;
    struct process *process = parent->process;
    enum task_state state =
        parent->state == TASK_HELD && !session->is_closed ? TASK_HELD : TASK_LEAVING;
    unsigned long message;

    if (ptrace(PTRACE_GETEVENTMSG, parent->tid, NULL, &message) != 0)
        return;

    pid_t tid = (pid_t)message, parent_tid = parent->tid;
    bool has_stopped = task_find(tracees, tid);
    if (process && syscall(SYS_tgkill, process->pid, tid, 0) != 0)
        process = process_new(tid, process->layout);

    struct task *child = task_put(tracees, tid, state, process);
    parent = task_find(tracees, parent_tid);
    parent->has_forked |= process != parent->process;
    child->paid_off = parent->paid_off;
    task_limit_credit(child, now);
    if (process)
        sigtrap_take_child(tracees, parent, child, has_stopped);
    if (has_stopped && state == TASK_LEAVING)
        leave(tracees, child, 0);
    else if (has_stopped)
        resume(child, 0, now);
}

/* LeakSanitizer starts a thread that may not be traced, and that traces all the others. */
static bool starts_leak_check(const struct call *call)
{
    return call->number == SYS_clone &&
           call->arguments[0] == (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED);
}

static void make_way(struct tracees *tracees, struct task *checker)
{
    traps_remove(checker->process->layout, checker->tid);
    VEC_EACH (task, &tracees->tasks)
        if (task->process == checker->process && task != checker)
            ask_to_leave(task);
    checker->state = TASK_LAST;
}

static void let_last_go(struct tracees *tracees)
{
    for (size_t i = tracees->tasks.count; i--;) {
        const struct task *task = &tracees->tasks.items[i];

        if (task->state == TASK_LAST &&
            (task->process->task_count == 1 || task->age > MAX_UNCLAIMED_AGE))
            detach(tracees, task->tid, 0);
    }
}

static void check_traps(struct session *session, const struct task *task)
{
    if (task->state != TASK_HELD || !task->process->layout->has_trap_sites)
        return;

    AUTO_CLOSE memory = memory_open(task->tid);
    if (layout_has_lost_traps(task->process->layout, memory))
        session_escape(session, task->process->pid, NULL, DISCARDED_REASON);
}

static void note_exit(struct session *session, const struct task *task)
{
    if (!is_checked_at_exit(task) || session->is_closed)
        return;
    if (task->process->layout->misses_loads)
        layout_name_missed(session, task->process->pid, task->process->layout);
    check_traps(session, task);
}

/* These two return false if the thread is not to be resumed. */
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

    struct call call = {(uint16_t)stop.arch, stop.entry.nr, {0}};
    memcpy(call.arguments, stop.entry.args, sizeof call.arguments);
    if (task->state == TASK_HELD && starts_leak_check(&call)) {
        make_way(tracees, task);
        return false;
    }
    if (task->process && !task->process->layout->has_trap_sites)
        task_limit_credit(task, now);
    task_pay_for_call(task, now);
    wait_take_entry(&task->wait, &call, now);
    return !task->process || sigtrap_take_entry(tracees, task, &call);
}

static bool take_signal(struct session *session, struct task *task, int *signal, uint64_t now)
{
    struct tracees *tracees = &session->tracees;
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
        traps_handle(session, task->tid, task->process)) {
        *signal = sigtrap_take_hit(tracees, task, is_forced ? 0 : SIGTRAP);
        return true;
    }
    if (!is_forced && sigtrap_is_ignored(tracees, task))
        *signal = 0;
    wait_take_signal(&task->wait, task->tid, *signal, now);
    return !*signal || sigtrap_deliver(tracees, task);
}

static void handle_stop(struct session *session, pid_t tid, int event, int signal)
{
    struct tracees *tracees = &session->tracees;
    struct task *task = task_find(tracees, tid);
    uint64_t now = clock_elapsed_nanoseconds(&session->clock);
    bool is_job_control = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    bool is_syscall = signal == SYSCALL_STOP;

    if (!task) {
        task_put(tracees, tid, TASK_UNCLAIMED, NULL);
        return;
    }
    if (session->is_closed && task->state == TASK_HELD)
        task->state = TASK_LEAVING;
    if (event == PTRACE_EVENT_STOP) {
        wait_take_signal(&task->wait, tid, is_job_control ? signal : 0, now);
        if (task->process)
            sigtrap_take_pause(tracees, task);
    } else if (event == PTRACE_EVENT_EXIT) {
        note_exit(session, task);
    } else if (event) {
        claim_child(session, task, now);
    } else if (is_syscall ? !take_syscall(tracees, task, now)
                          : !take_signal(session, task, &signal, now)) {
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
        leave(tracees, task, signal);
    else if (is_job_control)
        ptrace(PTRACE_LISTEN, tid, NULL, NULL);
    else
        resume(task, signal, now);
}

void tracees_handle(struct session *session, pid_t tid, int status)
{
    if (!WIFSTOPPED(status))
        task_forget(&session->tracees, task_find(&session->tracees, tid));
    else if (status >> 16 == PTRACE_EVENT_EXEC)
        handle_exec(session, tid);
    else
        handle_stop(session, tid, status >> 16, WSTOPSIG(status));
    let_last_go(&session->tracees);
}

uint64_t tracees_end_waits(struct tracees *tracees, uint64_t now)
{
    uint64_t least = UINT64_MAX;

    VEC_EACH (task, &tracees->tasks) {
        uint64_t left = wait_poll(&task->wait, task->tid, now);

        least = left < least ? left : least;
    }
    return least;
}

/* A parent that is killed in the middle of a fork never tells us of its child. */
void tracees_tidy(struct session *session)
{
    struct tracees *tracees = &session->tracees;

    for (size_t i = tracees->tasks.count; i--;) {
        struct task *task = &tracees->tasks.items[i];

        if (task->process)
            task->process->action.is_fresh = false;
        task->age += task->state == TASK_UNCLAIMED || task->state == TASK_LAST;
        if (task->state == TASK_UNCLAIMED && task->age > MAX_UNCLAIMED_AGE) {
            session_escape(session, task->tid, NULL, "its parent died while creating it");
            detach(tracees, task->tid, 0);
        }
    }
    let_last_go(tracees);
}

/*
 * Stopping a sleeping thread would start its timeout again. It cannot be at a breakpoint, so it is
 * left for the kernel to detach when we exit, unless it has SIGTRAP's action to put back.
 */
void tracees_release(struct session *session)
{
    struct tracees *tracees = &session->tracees;
    struct proc_status status;

    VEC_EACH (task, &tracees->tasks)
        if (is_checked_at_exit(task))
            check_traps(session, task);
    VEC_EACH (task, &tracees->tasks)
        if (task->process)
            traps_remove(task->process->layout, task->tid);
    VEC_EACH (task, &tracees->tasks)
        if (task->state == TASK_HELD && task->process && proc_status(task->tid, &status) &&
            !strchr(task->process->action.is_owed ? "ZX" : "SZX", status.state))
            ask_to_leave(task);
}

bool tracees_are_leaving(const struct tracees *tracees)
{
    VEC_EACH (task, &tracees->tasks)
        if (task->state != TASK_HELD && task->state != TASK_FOLLOWED)
            return true;
    return false;
}

void tracees_free(struct tracees *tracees)
{
    while (tracees->tasks.count)
        task_forget(tracees, tracees->tasks.items);
    VEC_FREE(&tracees->tasks);
}
