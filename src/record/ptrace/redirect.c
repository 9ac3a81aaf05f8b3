#include "record/ptrace/redirect.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/ptrace/inject.h"

/* With the codes of kill() and the kernel, others may be for one thread, as SIGPIPE is. */
static const uint64_t process_signals =
    SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGUSR1) |
    SIGNAL_BIT(SIGUSR2) | SIGNAL_BIT(SIGALRM) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGCHLD) |
    SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGPWR);

/* A child's signal is meant for the thread that created it. */
static bool is_for_main_thread(const struct task *task, const siginfo_t *cause)
{
    if (cause->si_signo == SIGCHLD && cause->si_code > 0)
        return !task->has_forked;
    return cause->si_code == SI_USER || cause->si_code == SI_KERNEL;
}

static bool would_handle(pid_t tid, int signal, struct proc_status *status)
{
    return proc_status(tid, status) &&
           status->caught_signals & ~status->blocked_signals & SIGNAL_BIT(signal);
}

/* A call that it is about to make might block the signal or end the thread, unless it is a wait. */
static bool is_at_signals(const struct task *task, int stop)
{
    if (stop == SYSCALL_STOP)
        return task->wait.state != WAIT_BETWEEN || task->wait.was_cut_short;
    return stop && stop >> 8 != PTRACE_EVENT_EXIT;
}

static bool pass_back(const struct task *leader, const siginfo_t *cause)
{
    siginfo_t *last = &leader->process->redirected;
    struct proc_status status;

    if (!would_handle(leader->tid, cause->si_signo, &status))
        return false;

    int stop = inject_stop(leader->tid, false);
    if (!is_at_signals(leader, stop) || !would_handle(leader->tid, cause->si_signo, &status))
        return false;
    if (last->si_signo &&
        (stop == last->si_signo || status.pending_signals & SIGNAL_BIT(last->si_signo)))
        return false;
    *last = *cause;
    return syscall(SYS_tgkill, leader->tid, leader->tid, cause->si_signo) == 0;
}

int redirect_take_signal(const struct tracees *tracees, const struct task *task, int signal)
{
    struct process *process = task->process;
    siginfo_t cause;

    if (!process || !(process_signals & SIGNAL_BIT(signal)))
        return signal;
    if (task->tid == process->pid && process->redirected.si_signo != signal)
        return signal;
    if (ptrace(PTRACE_GETSIGINFO, task->tid, NULL, &cause) != 0)
        return signal;
    if (task->tid == process->pid) {
        if (cause.si_code == SI_TKILL) {
            ptrace(PTRACE_SETSIGINFO, task->tid, NULL, &process->redirected);
            process->redirected.si_signo = 0;
        }
        return signal;
    }

    const struct task *leader = task_find(tracees, process->pid);
    bool is_passed = leader && leader->state == TASK_HELD && is_for_main_thread(task, &cause) &&
                     pass_back(leader, &cause);
    return is_passed ? 0 : signal;
}
