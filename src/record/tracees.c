#include "record/tracees.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/requests.h"
#include "record/traps.h"

enum {
    /* A followed thread may become a held one, so both have the same options. */
    OPTIONS = PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
              PTRACE_O_TRACESYSGOOD,
    SYSCALL_STOP = SIGTRAP | 0x80,
    MAX_UNCLAIMED_AGE = 40,
    LEAST_ADDRESS_SPACE = 64 << 20,
};

static struct task *find(const struct tracees *tracees, pid_t tid)
{
    VEC_EACH (task, &tracees->tasks)
        if (task->tid == tid)
            return task;
    return NULL;
}

static struct process *find_process(const struct tracees *tracees, pid_t pid)
{
    VEC_EACH (task, &tracees->tasks)
        if (task->process && task->process->pid == pid)
            return task->process;
    return NULL;
}

static struct process *new_process(pid_t pid, const struct layout *layout)
{
    struct process *process = xcalloc(1, sizeof *process);

    process->pid = pid;
    process->layout = layout;
    proc_name(pid, process->name);
    return process;
}

/* This may move the other tasks. */
static struct task *put(struct tracees *tracees, pid_t tid, enum task_state state,
                        struct process *process)
{
    struct task *task = find(tracees, tid);

    if (!task) {
        VEC_PUSH(&tracees->tasks, (struct task){.tid = tid});
        task = &tracees->tasks.items[tracees->tasks.count - 1];
    }
    task->state = state;
    if (process && !task->process) {
        task->process = process;
        process->task_count++;
    }
    return task;
}

static void forget(struct tracees *tracees, struct task *task)
{
    if (!task)
        return;

    struct process *process = task->process;
    *task = tracees->tasks.items[--tracees->tasks.count];
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow the count
    if (process && --process->task_count == 0)
        free(process);
}

static void detach(struct tracees *tracees, pid_t tid, int signal)
{
    ptrace(PTRACE_DETACH, tid, NULL, (long)signal);
    forget(tracees, find(tracees, tid));
}

static void resume(const struct task *task, int signal)
{
    bool watches_syscalls =
        task->wait.state != WAIT_NONE || (task->process && task->process->layout->checks_leaks);

    if (task->process && task->process->layout->misses_loads)
        ptrace(PTRACE_SETOPTIONS, task->tid, NULL, (long)(OPTIONS | PTRACE_O_TRACEEXIT));
    ptrace(watches_syscalls ? PTRACE_SYSCALL : PTRACE_CONT, task->tid, NULL, (long)signal);
}

/* Those are asked for as a thread is resumed. */
static bool needs_more_stops(const struct layout *layout)
{
    return layout->checks_leaks || layout->misses_loads;
}

static void ask_to_leave(struct task *task)
{
    if (ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL) == 0)
        task->state = TASK_LEAVING;
}

bool tracees_follow(struct tracees *tracees, pid_t tid)
{
    if (find(tracees, tid))
        return true;
    if (ptrace(PTRACE_SEIZE, tid, NULL, (long)OPTIONS) != 0)
        return false;
    put(tracees, tid, TASK_FOLLOWED, NULL);
    return true;
}

void tracees_unfollow(struct tracees *tracees, pid_t tid)
{
    struct task *task = find(tracees, tid);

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
        const struct task *task = find(tracees, *tid);
        struct proc_status status;

        if (task && (task->process || task->state == TASK_UNCLAIMED))
            continue;
        if (tracees_follow(tracees, *tid)) {
            put(tracees, *tid, TASK_HELD, process);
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
    struct process *process = find_process(tracees, pid);
    bool had_more_stops = process && needs_more_stops(process->layout);
    int added = 0;

    if (!process) {
        process = new_process(pid, layout);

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
    VEC_EACH (task, &tracees->tasks) {
        if (task->process == process && added < 0)
            ask_to_leave(task);
        else if (task->process == process && needs_more_stops(layout) && !had_more_stops)
            ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    }
    errno = EPERM;
    return added >= 0;
}

void tracees_set_layout(struct tracees *tracees, pid_t pid, const struct layout *layout)
{
    struct process *process = find_process(tracees, pid);

    if (process)
        process->layout = layout;
}

/*
 * The agent makes system calls that a filter of the program's own might punish, and another user
 * must not be given the memory that holds everyone's events.
 */
static bool can_have_agent(const struct session *session, pid_t tid)
{
    static struct proc_status own;
    struct proc_status status;
    struct rlimit space;

    if (!own.pid)
        proc_status(getpid(), &own);
    return session->shared.code_segment >= 0 && proc_status(tid, &status) &&
           status.seccomp_filters == own.seccomp_filters && status.user == own.user &&
           proc_shares_ipc(tid) &&
           (prlimit(tid, RLIMIT_AS, NULL, &space) != 0 || space.rlim_cur >= LEAST_ADDRESS_SPACE);
}

void tracees_expect_exec(struct session *session, pid_t tid, const char *name)
{
    struct task *task = find(&session->tracees, tid);

    if (task) {
        task->can_have_agent = can_have_agent(session, tid);
        snprintf(task->next_name, sizeof task->next_name, "%s", name);
    }
}

static bool send_to_agent(struct session *session, pid_t pid, const char *name, uint64_t vdso)
{
    const struct shared *shared = &session->shared;
    struct agent_boot boot = {0, shared->code_segment, shared->control_segment,
                              starts_add(&session->starts, shared->control, pid, name)};

    if (jump_to_agent(pid, vdso, boot))
        return true;
    starts_remove(&session->starts, pid);
    return false;
}

/* An exec ends all the threads of a process. Returns the one that called it. */
static struct task forget_threads(struct tracees *tracees, pid_t pid)
{
    unsigned long former_tid = 0;

    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid);

    struct task *found = find(tracees, (pid_t)former_tid);
    struct task caller = found ? *found : (struct task){0};
    forget(tracees, found);
    for (size_t i = tracees->tasks.count; i--;) {
        struct task *task = &tracees->tasks.items[i];

        if (task->tid == pid || (task->process && task->process->pid == pid))
            forget(tracees, task);
    }
    return caller;
}

static void handle_exec(struct session *session, pid_t pid)
{
    struct tracees *tracees = &session->tracees;
    struct task caller = forget_threads(tracees, pid);
    struct proc_auxiliary auxiliary = proc_auxiliary(pid);

    rings_reclaim(&session->rings, pid);
    if (session->is_closed) {
        detach(tracees, pid, 0);
        return;
    }
    if (!caller.can_have_agent || auxiliary.is_secure) {
        AUTO_FREE char *program = xasprintf("/proc/%d/exe", pid);

        if (gains_privileges(program))
            session_escape(session, pid, NULL, "it is set-user-ID, and ran without its privileges")
                ->hides_nothing = true;
        caller.can_have_agent = can_have_agent(session, pid);
        proc_name(pid, caller.next_name);
    }
    if (caller.can_have_agent && send_to_agent(session, pid, caller.next_name, auxiliary.vdso)) {
        detach(tracees, pid, 0);
    } else {
        const struct layout *empty = layouts_get(&session->layouts, 0);

        put(tracees, pid, TASK_HELD, new_process(pid, empty));
        layout_update(session, &(struct update){pid, pid, empty, NULL, true});
        resume(find(tracees, pid), 0);
    }
}

/* A thread that has hit a breakpoint may not have taken the signal yet, which would kill it. */
static void leave(struct tracees *tracees, struct task *task, int signal)
{
    struct proc_status status;

    if (task->process)
        traps_remove(task->process->layout, task->tid);
    if (task->process && proc_status(task->tid, &status) &&
        status.pending_signals >> (SIGTRAP - 1) & 1 && task->age++ < 2)
        resume(task, signal);
    else
        detach(tracees, task->tid, signal);
}

static void claim_child(struct session *session, const struct task *parent)
{
    struct tracees *tracees = &session->tracees;
    struct process *process = parent->process;
    enum task_state state =
        parent->state == TASK_HELD && !session->is_closed ? TASK_HELD : TASK_LEAVING;
    unsigned long message;

    if (ptrace(PTRACE_GETEVENTMSG, parent->tid, NULL, &message) != 0)
        return;

    pid_t tid = (pid_t)message;
    bool has_stopped = find(tracees, tid);
    if (process && syscall(SYS_tgkill, process->pid, tid, 0) != 0)
        process = new_process(tid, process->layout);

    struct task *child = put(tracees, tid, state, process);
    if (has_stopped && state == TASK_LEAVING)
        leave(tracees, child, 0);
    else if (has_stopped)
        resume(child, 0);
}

/* LeakSanitizer starts a thread that may not be traced, and that traces all the others. */
static bool starts_leak_check(pid_t tid)
{
    struct __ptrace_syscall_info call;

    if (ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof call, &call) <= 0 ||
        call.op != PTRACE_SYSCALL_INFO_ENTRY || call.entry.nr != SYS_clone)
        return false;
    return call.entry.args[0] == (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED);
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

static void note_exit(struct session *session, const struct task *task)
{
    const struct process *process = task->process;

    if (process && process->pid == task->tid && process->layout->misses_loads &&
        !session->is_closed)
        layout_name_missed(session, process->pid, process->layout);
}

static void handle_stop(struct session *session, pid_t tid, int event, int signal)
{
    struct tracees *tracees = &session->tracees;
    struct task *task = find(tracees, tid);
    bool is_job_control = event == PTRACE_EVENT_STOP && signal != SIGTRAP;

    if (!task) {
        put(tracees, tid, TASK_UNCLAIMED, NULL);
        return;
    }
    if (signal == SYSCALL_STOP && task->state == TASK_HELD && starts_leak_check(tid)) {
        make_way(tracees, task);
        return;
    }
    if (signal == SYSCALL_STOP)
        wait_take_syscall(&task->wait, tid, clock_elapsed_nanoseconds(&session->clock));
    else if (event == PTRACE_EVENT_EXIT)
        note_exit(session, task);
    else if (event && event != PTRACE_EVENT_STOP)
        claim_child(session, task);
    else if (!event && signal == SIGTRAP && task->process &&
             traps_handle(session, tid, task->process))
        signal = 0;
    else if (!event || is_job_control)
        wait_take_signal(&task->wait, tid, signal, clock_elapsed_nanoseconds(&session->clock));
    if (event || signal == SYSCALL_STOP)
        signal = 0;

    task = find(tracees, tid);
    if (task->state == TASK_LEAVING)
        leave(tracees, task, signal);
    else if (is_job_control)
        ptrace(PTRACE_LISTEN, tid, NULL, NULL);
    else
        resume(task, signal);
}

void tracees_handle(struct session *session, pid_t tid, int status)
{
    if (!WIFSTOPPED(status))
        forget(&session->tracees, find(&session->tracees, tid));
    else if (status >> 16 == PTRACE_EVENT_EXEC)
        handle_exec(session, tid);
    else
        handle_stop(session, tid, status >> 16, WSTOPSIG(status));
    let_last_go(&session->tracees);
}

/* A parent that is killed in the middle of a fork never tells us of its child. */
void tracees_tidy(struct session *session)
{
    struct tracees *tracees = &session->tracees;

    for (size_t i = tracees->tasks.count; i--;) {
        struct task *task = &tracees->tasks.items[i];

        task->age += task->state == TASK_UNCLAIMED || task->state == TASK_LAST;
        if (task->state == TASK_UNCLAIMED && task->age > MAX_UNCLAIMED_AGE) {
            session_escape(session, task->tid, NULL, "its parent died while creating it");
            detach(tracees, task->tid, 0);
        }
    }
    let_last_go(tracees);
}

/*
 * Stopping a sleeping thread would make calls such as epoll_wait() fail with EINTR. It cannot be at
 * a breakpoint, so it is left for the kernel to detach when we exit.
 */
void tracees_release(struct tracees *tracees)
{
    struct proc_status status;

    VEC_EACH (task, &tracees->tasks)
        if (task->process)
            traps_remove(task->process->layout, task->tid);
    VEC_EACH (task, &tracees->tasks)
        if (task->state == TASK_HELD && proc_status(task->tid, &status) &&
            !strchr("SZX", status.state))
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
        forget(tracees, tracees->tasks.items);
    VEC_FREE(&tracees->tasks);
}
