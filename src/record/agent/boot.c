#include "record/agent/boot.h"

#include <stdio.h>
#include <sys/resource.h>

#include "record/patch/jump.h"
#include "record/process/privileges.h"

enum {
    LEAST_ADDRESS_SPACE = 64 << 20,
};

/*
 * The agent makes system calls that a filter of the program's own might punish, and another user
 * must not be given the memory that holds everyone's events.
 */
static bool can_have_agent(const struct shared *shared, pid_t tid)
{
    const struct proc_status *own = proc_own_status();
    struct proc_status status;
    struct rlimit space;

    if (shared->code_segment < 0 || !proc_status(tid, &status))
        return false;
    if (status.confinement != own->confinement || !proc_shares_ipc(tid))
        return false;
    if (!shared->has_user || status.user != shared->user || !shared_may_serve(shared, tid))
        return false;
    return prlimit(tid, RLIMIT_AS, NULL, &space) != 0 || space.rlim_cur >= LEAST_ADDRESS_SPACE;
}

void boot_expect(struct next_program *next, const struct shared *shared, pid_t tid,
                 const char *name)
{
    next->can_have_agent = can_have_agent(shared, tid);
    snprintf(next->name, sizeof next->name, "%s", name);
}

/* The first program decides, unless it is only there to start another as a different user. */
static void choose_user(struct shared *shared, pid_t pid)
{
    struct proc_status status;

    if (proc_status(pid, &status) && !switches_user(status.name))
        shared_choose_user(shared, status.user, status.group);
}

void boot_confirm(struct next_program *next, struct shared *shared, pid_t pid,
                  const struct proc_auxiliary *auxiliary, untraced_list *untraced)
{
    if (next->can_have_agent && !auxiliary->is_secure && !shared->is_lent)
        return;
    if (!shared->has_user)
        choose_user(shared, pid);

    AUTO_FREE char *program = xasprintf("/proc/%d/exe", pid);
    if (gains_privileges(program))
        untraced_add(untraced, pid, NULL, "it is set-user-ID, and ran without its privileges")
            ->hides_nothing = true;
    next->can_have_agent =
        can_have_agent(shared, pid) && !(shared->is_lent && auxiliary->is_secure);
    proc_name(pid, next->name);
}

bool boot_agent(const struct shared *shared, struct starts *starts, pid_t pid, const char *name,
                uint64_t vdso)
{
    struct agent_boot boot = {0, shared->code_segment, shared->control_segment,
                              starts_add(starts, shared->control, pid, name)};

    if (jump_to_agent(pid, vdso, boot))
        return true;
    starts_remove(starts, pid);
    return false;
}
