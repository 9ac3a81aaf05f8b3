#include "record/ptrace/sigtrap.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>

#include "record/ptrace/inject.h"

#define TRAP SIGNAL_BIT(SIGTRAP)

enum {
    DEFAULT = 0,
    IGNORED = 1,
    PAUSE = PTRACE_EVENT_STOP << 8 | SIGTRAP,
};

/*
 * These signals show whether SIGTRAP is blocked. Programs block all of them with it, or none, or
 * leave only SIGSEGV and the like unblocked.
 */
static bool blocks_faults(uint64_t mask)
{
    return __builtin_popcountll(mask & (SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGABRT) |
                                        SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) |
                                        SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGSYS))) > 2;
}

static bool may_reset(const struct task *other, const struct task *task)
{
    return other != task && other->process == task->process &&
           (other->mask & TRAP || task->process->action.handler == IGNORED);
}

/* Whether a breakpoint, rather than the program, may have reset the action to the default. */
static bool is_in_doubt(const struct tracees *tracees, const struct task *task)
{
    if (task->process->action.handler == DEFAULT)
        return false;
    VEC_EACH (other, &tracees->tasks)
        if (may_reset(other, task))
            return true;
    return task->process->action.is_owed;
}

/* The program's own seccomp filter might kill it for an injected system call. */
static bool can_inject(const struct proc_status *status)
{
    return status->confinement == proc_own_status()->confinement;
}

static bool can_put_back(pid_t tid)
{
    struct proc_status status;

    return proc_status(tid, &status) &&
           !((status.caught_signals | status.ignored_signals) & TRAP) && can_inject(&status);
}

/* Notes the action if that takes no stop. Returns true if it is a handler, and can be read. */
static bool look(const struct tracees *tracees, const struct task *task)
{
    struct trap_action *action = &task->process->action;
    struct proc_status status;

    if (!proc_status(task->tid, &status))
        return false;
    action->is_fresh = true;
    if (status.caught_signals & TRAP)
        return can_inject(&status);
    if (status.ignored_signals & TRAP)
        action->handler = IGNORED;
    else if (!is_in_doubt(tracees, task))
        action->handler = DEFAULT;
    return false;
}

/* Reads the handler, or puts back `wanted`, through a thread that is about to take `signal`. */
static int exchange(struct trap_action *action, pid_t tid, uint64_t wanted, int signal)
{
    struct injection injection = {tid, signal, &action->instruction};
    uint64_t handler = inject_handler(&injection, wanted);

    if (handler != DEFAULT)
        action->handler = handler;
    return injection.signal;
}

/*
 * Ignoring a signal discards it from every thread, and so would lose the hits that others have just
 * made. While there are others, we drop the program's SIGTRAPs instead.
 */
static int settle(const struct task *task, int signal)
{
    struct trap_action *action = &task->process->action;

    if (!action->is_owed ||
        (action->handler == IGNORED && task->process->task_count > 1 && !action->is_final))
        return signal;
    action->is_owed = false;
    return can_put_back(task->tid) ? exchange(action, task->tid, action->handler, signal) : signal;
}

static bool is_at_signals(int stop)
{
    return stop >> 8 == PTRACE_EVENT_STOP || (stop && stop < SYSCALL_STOP);
}

void sigtrap_begin(struct tracees *tracees, struct process *process, uint64_t now)
{
    struct proc_status status;
    bool is_known = false;

    VEC_EACH (task, &tracees->tasks) {
        if (task->process != process || task->state != TASK_HELD ||
            !proc_status(task->tid, &status) || strchr("ZX", status.state))
            continue;
        task->mask = status.blocked_signals;
        if (is_known || (is_known = !look(tracees, task)))
            continue;

        int stop = inject_stop(task->tid, true), signal = stop == PAUSE ? 0 : (uint8_t)stop;
        if ((is_known = is_at_signals(stop))) {
            wait_take_signal(&task->wait, task->tid, signal, now);
            exchange(&process->action, task->tid, DEFAULT, stop >> 8 ? 0 : signal);
        }
    }
    process->action.is_unread = !is_known;
}

bool sigtrap_is_ignored(const struct tracees *tracees, const struct task *task)
{
    return task->process && task->process->action.handler == IGNORED && is_in_doubt(tracees, task);
}

struct trap_action sigtrap_after_exec(const struct tracees *tracees, const struct task *caller)
{
    bool is_owed = sigtrap_is_ignored(tracees, caller);

    return (struct trap_action){is_owed ? IGNORED : DEFAULT, .is_owed = is_owed};
}

/* The parent is stopped inside fork or clone, so no system call can be injected into it. */
void sigtrap_take_child(struct tracees *tracees, const struct task *parent, struct task *child,
                        bool has_stopped)
{
    struct trap_action *action = &parent->process->action;

    if (!parent->process->address_space->has_traps)
        return;
    if (look(tracees, parent) && (has_stopped || inject_await(child->tid) == PAUSE))
        exchange(action, child->tid, DEFAULT, 0);
    child->mask = thread_mask(parent->tid);
    if (child->process != parent->process) {
        child->process->action = *action;
        child->process->action.is_owed = action->handler != DEFAULT;
        child->process->action.is_final = false;
    }
    if (has_stopped)
        settle(child, 0);
}

/* The call is seen to its end at once, so that no other thread's hit undoes it. */
bool sigtrap_take_entry(struct tracees *tracees, struct task *task, const struct syscall *call)
{
    struct trap_action *action = &task->process->action;
    size_t size = call->elf_machine == EM_386 ? 4 : 8;
    uint64_t new = call->arguments[1], old = call->arguments[2], handler = 0, shown = 0;
    struct __ptrace_syscall_info end;

    if (call->number != syscall_sigaction(call->elf_machine).number ||
        (int)call->arguments[0] != SIGTRAP)
        return true;
    memory_peek(task->tid, new, &handler, size);
    ptrace(PTRACE_SYSCALL, task->tid, NULL, NULL);
    if (inject_await(task->tid) != SYSCALL_STOP ||
        ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, sizeof end, &end) <= 0 || end.exit.is_error)
        return false;
    if (is_in_doubt(tracees, task) && memory_peek(task->tid, old, &shown, size) && shown == DEFAULT)
        memory_poke(task->tid, old, &action->handler, size);
    if (new) {
        action->handler = handler;
        action->is_owed = false;
    }
    return false;
}

/*
 * Returns another thread that has reset the action by a hit that we have yet to see, or 0. Those
 * that have been asked to stop stay so until waitpid() gets to them.
 */
static pid_t find_unseen_hit(const struct tracees *tracees, const struct task *task, bool stops_all)
{
    struct proc_status status;
    pid_t found = 0;

    VEC_EACH (other, &tracees->tasks) {
        if (!may_reset(other, task) || !proc_status(other->tid, &status))
            continue;

        bool must_stop = status.state == 'R' || (stops_all && status.state != 't');
        int stop = must_stop ? inject_stop(other->tid, false) : inject_peek(other->tid);
        if (stop == PAUSE && proc_status(other->tid, &status) &&
            status.pending_signals & ~status.blocked_signals & TRAP &&
            ptrace(PTRACE_CONT, other->tid, NULL, NULL) == 0)
            stop = inject_await(other->tid);
        if (stop == SIGTRAP)
            found = other->tid;
    }
    return found;
}

bool sigtrap_deliver(struct tracees *tracees, struct task *task)
{
    struct trap_action *action = &task->process->action;
    struct proc_status status;

    if (action->handler <= IGNORED)
        return true;

    pid_t other = find_unseen_hit(tracees, task, true);
    if (other && can_put_back(other))
        exchange(action, other, action->handler, SIGTRAP);
    if (!proc_status(task->tid, &status) || !(status.caught_signals & TRAP))
        return true;

    /* A crash handler is likely to set the default action next, if SA_RESETHAND does not. */
    task->paid_off = 0;
    ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
    ptrace(PTRACE_CONT, task->tid, NULL, (long)SIGTRAP);
    if (inject_await(task->tid) && proc_status(task->tid, &status) &&
        !(status.caught_signals & TRAP))
        action->handler = DEFAULT;
    return false;
}

int sigtrap_leave(struct tracees *tracees, struct task *task, int signal)
{
    struct trap_action *action = &task->process->action;

    if (action->handler != DEFAULT && !action->is_final && find_unseen_hit(tracees, task, false))
        action->is_owed = true;
    action->is_final = true;
    return settle(task, signal);
}

/* A mask without SIGTRAP says nothing: the thread may have made a hit that we have yet to see. */
void sigtrap_take_pause(const struct tracees *tracees, struct task *task)
{
    struct trap_action *action = &task->process->action;
    uint64_t mask = thread_mask(task->tid);

    if (mask & TRAP)
        task->mask = mask;
    if (action->is_unread && look(tracees, task))
        exchange(action, task->tid, DEFAULT, 0);
    action->is_unread = false;
    settle(task, 0);
}

int sigtrap_take_hit(struct tracees *tracees, struct task *task, int signal)
{
    struct trap_action *action = &task->process->action;
    uint64_t mask = thread_mask(task->tid);
    bool was_blocked =
        blocks_faults(mask) == blocks_faults(task->mask) ? task->mask & TRAP : blocks_faults(mask);

    task->mask = was_blocked ? mask | TRAP : mask;
    if (was_blocked)
        thread_set_mask(task->tid, task->mask);
    if (action->handler == IGNORED || (was_blocked && action->handler != DEFAULT))
        action->is_owed = true;
    else if (!action->is_fresh && look(tracees, task))
        signal = exchange(action, task->tid, DEFAULT, signal);
    return settle(task, signal);
}
