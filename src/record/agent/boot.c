#include "record/agent/boot.h"

#include <stdio.h>
#include <sys/resource.h>

#include "record/agent/requests.h"

enum {
    LEAST_ADDRESS_SPACE = 64 << 20,
};

/*
 * The agent makes system calls that a filter of the program's own might punish, and another user
 * must not be given the memory that holds everyone's events.
 */
static bool can_have_agent(const struct session *session, pid_t tid)
{
    const struct proc_status *own = proc_own_status();
    struct proc_status status;
    struct rlimit space;

    return session->shared.code_segment >= 0 && proc_status(tid, &status) &&
           status.confinement == own->confinement && status.user == own->user &&
           proc_shares_ipc(tid) &&
           (prlimit(tid, RLIMIT_AS, NULL, &space) != 0 || space.rlim_cur >= LEAST_ADDRESS_SPACE);
}

void boot_expect(struct session *session, pid_t tid, const char *name)
{
    struct task *task = task_find(&session->tracees, tid);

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

bool boot_agent(struct session *session, pid_t pid, struct task *caller, bool must_hold)
{
    struct proc_auxiliary auxiliary = proc_auxiliary(pid);

    if (!caller->can_have_agent || auxiliary.is_secure) {
        AUTO_FREE char *program = xasprintf("/proc/%d/exe", pid);

        if (gains_privileges(program))
            session_escape(session, pid, NULL, "it is set-user-ID, and ran without its privileges")
                ->hides_nothing = true;
        caller->can_have_agent = can_have_agent(session, pid);
        proc_name(pid, caller->next_name);
    }
    return caller->can_have_agent && !must_hold &&
           send_to_agent(session, pid, caller->next_name, auxiliary.vdso);
}
