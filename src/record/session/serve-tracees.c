#include "record/session/serve-tracees.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "record/ptrace/stops.h"
#include "record/ptrace/tracees.h"
#include "record/ptrace/traps.h"

/* Returns whether the program will start in the agent. */
static bool try_agent(struct session *session, pid_t pid, struct next_program *next, bool must_hold)
{
    struct proc_auxiliary auxiliary = proc_auxiliary(pid);

    boot_confirm(next, &session->shared, pid, &auxiliary, &session->untraced);
    return next->can_have_agent && !must_hold &&
           boot_agent(&session->shared, &session->starts, pid, next->name, auxiliary.vdso);
}

static void take_exec(struct session *session, pid_t pid)
{
    struct tracees *tracees = &session->tracees;
    const struct process *process = process_find(tracees, pid);
    struct trap_action action;

    if (process && tracees->is_attached)
        traps_remove_after_exec(process->address_space, pid);

    struct task caller = tracees_take_exec(tracees, pid, &action);

    channels_reclaim(&session->channels, pid);
    if (session->is_closed || try_agent(session, pid, &caller.next_program, action.is_owed)) {
        tracees_detach(tracees, pid, 0);
        return;
    }

    const struct address_space *empty = address_spaces_get(&session->address_spaces, 0);
    tracees_hold_new_program(tracees, pid, empty, action);
    session_update(session, &(struct update){pid, pid, empty, .is_start = true});
    tracees_start_new_program(tracees, pid, action.is_owed, session_now(session));
}

static bool take_breakpoint(void *context, pid_t tid, const struct process *process)
{
    struct session *session = context;
    struct trap trap;

    if (!trap_find(&trap, tid, process))
        return false;

    bool is_in_loader = trap.patch->target_count == 0;
    if (is_in_loader && !session->is_closed)
        session_update(session, &(struct update){tid, process->pid, process->address_space,
                                                 .is_start = false});
    for (size_t i = 0; i < trap.patch->target_count; i++) {
        if (!patch_arms(trap.patch, i))
            continue;

        struct hit hit = trap_read_hit(&trap, trap.patch->targets[i], clock_ticks(session->clock));
        session_hit(session, &hit, process->address_space);
    }
    trap_step_over(&trap);
    return true;
}

static void take_exit(void *context, const struct task *task)
{
    struct session *session = context;
    const struct process *process = task->process;
    struct patcher patcher = session_patcher(session);

    if (process->address_space->misses_loads)
        update_report_missed_loads(&patcher, process->pid, process->address_space);
    task_check_traps(task, &session->untraced);
}

static void take_end(struct session *session, pid_t tid, int status)
{
    struct task *task = task_find(&session->tracees, tid);
    bool is_process = !task || !task->process || task->process->pid == tid;

    if (is_process && session->observer.exited)
        session->observer.exited(session->observer.context, tid, status);
    task_forget(&session->tracees, task);
}

void serve_tracee(struct session *session, pid_t tid, int status)
{
    struct tracees *tracees = &session->tracees;
    struct stop_listener listener = {take_breakpoint, take_exit, session};

    if (!WIFSTOPPED(status))
        take_end(session, tid, status);
    else if (status >> 16 == PTRACE_EVENT_EXEC)
        take_exec(session, tid);
    else
        stops_handle(tracees, &listener, tid, status, session_now(session));
    tracees_detach_last(tracees);
}
