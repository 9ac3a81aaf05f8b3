/* What the agent does at each hook. */
#include "runtime/hooks.h"

#include <fcntl.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

static bool finish(struct hook_call *call, long result)
{
    call->result = result;
    return true;
}

/* The same whether the program calls the function of that name, or syscall(). */
static bool take_system_call(struct hook_call *call, int number)
{
    const long *given = hook_system_arguments(call);

    switch (number) {
    case SYS_execve:
        return finish(call, agent_exec(call, AT_FDCWD, (const char *)given[0]));
    case SYS_execveat:
        return finish(call, agent_exec(call, (int)given[0], (const char *)given[1]));
#ifdef SYS_fork
    case SYS_fork:
        return finish(call, agent_fork(call, 0));
#endif
    case SYS_clone:
        return finish(call, agent_fork(call, given[0]));
    case SYS_clone3:
        return finish(call, agent_fork(call, agent_clone3_flags(given[0])));
    case SYS_madvise:
        return finish(call, agent_advise(call));
    case SYS_prctl:
    case SYS_seccomp:
        agent_before_seccomp(number, (unsigned)given[0], given[1], given[2]);
        return false;
    default:
        return false;
    }
}

bool agent_hook(struct hook_call *call)
{
    switch (call->hook) {
    case HOOK_LOADER:
        agent_load();
        return finish(call, 0);
    case HOOK_SYSCALL:
        return take_system_call(call, (int)call->arguments[0]);
    case HOOK_EXECVE:
        return take_system_call(call, SYS_execve);
    case HOOK_EXECVEAT:
        return take_system_call(call, SYS_execveat);
    case HOOK_PRCTL:
        return take_system_call(call, SYS_prctl);
    case HOOK_MADVISE:
        return take_system_call(call, SYS_madvise);
    case HOOK_FEXECVE:
        return finish(call, agent_exec(call, (int)call->arguments[0], NULL));
    case HOOK_FORK:
        return finish(call, agent_fork(call, 0));
    case HOOK_VFORK:
        /* The child will use the stack, so nothing of ours may stay on it. */
        agent_before_vfork();
        return false;
    case HOOK_CLONE:
        agent_before_clone((unsigned)call->arguments[2]);
        return false;
    case HOOK_FIND_FDE:
        return finish(call, agent_find_fde(call));
    default:
        return false;
    }
}

// NOLINTEND(performance-no-int-to-ptr)
