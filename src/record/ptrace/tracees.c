#include "record/ptrace/tracees.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "record/ptrace/sigtrap.h"
#include "record/ptrace/traps.h"

enum {
    /* A followed thread may become a held one, so both have the same options. */
    OPTIONS = PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
              PTRACE_O_TRACESYSGOOD,
    MAX_UNCLAIMED_AGE = 40,
};

void tracees_detach(struct tracees *tracees, pid_t tid, int signal)
{
    ptrace(PTRACE_DETACH, tid, NULL, (long)signal);
    task_forget(tracees, task_find(tracees, tid));
}

static bool can_afford_calls(const struct task *task, uint64_t now)
{
    return task->state == TASK_HELD && task->process && task_has_credit(task, now) &&
           (task->process->address_space->has_trap_sites || task->wait.has_been_woken);
}

bool task_is_checked_at_exit(const struct task *task)
{
    const struct process *process = task->process;

    return process && process->pid == task->tid &&
           (process->address_space->misses_loads || process->address_space->has_trap_sites);
}

void task_resume(struct task *task, int signal, uint64_t now)
{
    bool watches_syscalls = task->wait.state > WAIT_BETWEEN || can_afford_calls(task, now) ||
                            (task->process && task->process->address_space->checks_leaks);

    if (!watches_syscalls)
        task->wait.state = WAIT_UNSEEN;
    else if (task->wait.state == WAIT_UNSEEN)
        task->wait.state = WAIT_BETWEEN;
    if (task_is_checked_at_exit(task))
        ptrace(PTRACE_SETOPTIONS, task->tid, NULL, (long)(OPTIONS | PTRACE_O_TRACEEXIT));
    /* Stop again at the handler's first instruction, to read the signal mask that it runs with. */
    if (signal && can_afford_calls(task, now))
        ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    ptrace(watches_syscalls ? PTRACE_SYSCALL : PTRACE_CONT, task->tid, NULL, (long)signal);
}

/*
 * Whether the threads must be interrupted, because stops at system calls and at exit can be
 * requested only when a thread is resumed. Threads that were already running are spared if
 * possible, since an interruption would restart the timeout of a wait.
 */
static bool needs_more_stops(const struct tracees *tracees, const struct process *process)
{
    const struct address_space *address_space = process->address_space;

    return address_space->checks_leaks || address_space->misses_loads ||
           (address_space->has_trap_sites && process->task_count == 1 && !tracees->is_attached);
}

void task_ask_to_leave(struct task *task)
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

bool tracees_follow_to_write(struct tracees *tracees, pid_t tid)
{
    return !task_find(tracees, tid) && tracees_follow(tracees, tid);
}

void tracees_unfollow(struct tracees *tracees, pid_t tid)
{
    struct task *task = task_find(tracees, tid);

    if (task)
        task->next_program.can_have_agent = false;
    if (task && task->state == TASK_FOLLOWED)
        task_ask_to_leave(task);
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

bool tracees_hold(struct tracees *tracees, pid_t pid, const struct address_space *address_space,
                  uint64_t now)
{
    struct process *process = process_find(tracees, pid);
    bool had_more_stops = process && needs_more_stops(tracees, process);
    bool had_traps = process && process->address_space->has_traps;
    int added = 0;

    if (!process) {
        process = process_new(pid, address_space);

        /* A thread that was being created as its creator was seized shows up a moment later. */
        while ((added = hold_threads(tracees, process)) > 0 &&
               (process->task_count > 1 || tracees->is_attached))
            usleep(1000);
    }
    if (!process->task_count) {
        free(process);
        errno = added < 0 ? EPERM : ESRCH;
        return false;
    }
    process->address_space = address_space;
    if (address_space->has_traps && !had_traps)
        sigtrap_begin(tracees, process, now);
    VEC_EACH (task, &tracees->tasks) {
        if (task->process != process)
            continue;
        if (process->task_count > 1 && !had_traps)
            task_limit_credit(task, now);
        if (added < 0)
            task_ask_to_leave(task);
        else if (needs_more_stops(tracees, process) && !had_more_stops)
            ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    }
    errno = EPERM;
    return added >= 0;
}

void tracees_set_address_space(struct tracees *tracees, pid_t pid,
                               const struct address_space *address_space)
{
    struct process *process = process_find(tracees, pid);

    if (process)
        process->address_space = address_space;
}

struct task tracees_take_exec(struct tracees *tracees, pid_t pid, struct trap_action *action)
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

void tracees_hold_new_program(struct tracees *tracees, pid_t pid, const struct address_space *empty,
                              struct trap_action action)
{
    task_put(tracees, pid, TASK_HELD, process_new(pid, empty))->process->action = action;
}

void tracees_start_new_program(struct tracees *tracees, pid_t pid, bool is_action_owed,
                               uint64_t now)
{
    if (is_action_owed)
        ptrace(PTRACE_INTERRUPT, pid, NULL, NULL);
    task_resume(task_find(tracees, pid), 0, now);
}

/* A thread that has hit a breakpoint may not have taken the signal yet, which would kill it. */
void tracees_leave(struct tracees *tracees, struct task *task, int signal)
{
    struct proc_status status;

    if (!task->process) {
        tracees_detach(tracees, task->tid, signal);
        return;
    }
    traps_remove(task->process->address_space, task->tid);

    bool has_pending_trap = proc_status(task->tid, &status) &&
                            status.pending_signals & ~status.blocked_signals & SIGNAL_BIT(SIGTRAP);
    if (has_pending_trap && task->age++ < 2)
        task_resume(task, signal, 0);
    else
        tracees_detach(tracees, task->tid, sigtrap_leave(tracees, task, signal));
}

void tracees_detach_last(struct tracees *tracees)
{
    for (size_t i = tracees->tasks.count; i--;) {
        const struct task *task = &tracees->tasks.items[i];

        if (task->state == TASK_LAST &&
            (task->process->task_count == 1 || task->age > MAX_UNCLAIMED_AGE))
            tracees_detach(tracees, task->tid, 0);
    }
}

void task_check_traps(const struct task *task, untraced_list *untraced)
{
    if (task->state != TASK_HELD || !task->process->address_space->has_trap_sites)
        return;

    AUTO_CLOSE memory = memory_open(task->tid);
    if (address_space_has_lost_traps(task->process->address_space, memory))
        untraced_add(untraced, task->process->pid, NULL, DISCARDED_REASON);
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
void tracees_tidy(struct tracees *tracees, untraced_list *untraced)
{
    for (size_t i = tracees->tasks.count; i--;) {
        struct task *task = &tracees->tasks.items[i];

        if (task->process)
            task->process->action.is_fresh = false;
        task->age += task->state == TASK_UNCLAIMED || task->state == TASK_LAST;
        if (task->state == TASK_UNCLAIMED && task->age > MAX_UNCLAIMED_AGE) {
            untraced_add(untraced, task->tid, NULL, "its parent died while creating it");
            tracees_detach(tracees, task->tid, 0);
        }
    }
    tracees_detach_last(tracees);
}

/*
 * Stopping a sleeping thread would start its timeout again. It cannot be at a breakpoint, so it is
 * left for the kernel to detach when we exit, unless it has SIGTRAP's action to put back.
 */
void tracees_release(struct tracees *tracees, untraced_list *untraced)
{
    struct proc_status status;

    tracees->is_released = true;
    VEC_EACH (task, &tracees->tasks)
        if (task_is_checked_at_exit(task))
            task_check_traps(task, untraced);
    VEC_EACH (task, &tracees->tasks)
        if (task->process)
            traps_remove(task->process->address_space, task->tid);
    VEC_EACH (task, &tracees->tasks) {
        if (task->state != TASK_HELD || !task->process || !proc_status(task->tid, &status))
            continue;

        bool is_dead = strchr("ZX", status.state);
        bool may_sleep_on = status.state == 'S' && !task->process->action.is_owed;
        if (!is_dead && !may_sleep_on)
            task_ask_to_leave(task);
    }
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
