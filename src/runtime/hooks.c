/* What the agent does at each hook. */
#include "runtime/hooks.h"

#include <fcntl.h>
#include <sys/mman.h>

#ifndef SYS_process_madvise
#define SYS_process_madvise 440 /* Linux 5.10 */
#endif

// NOLINTBEGIN(performance-no-int-to-ptr)

/* For the functions that take the same arguments as their system calls. */
static const short system_calls[HOOK_COUNT] = {
    [HOOK_EXECVE] = SYS_execve,
    [HOOK_EXECVEAT] = SYS_execveat,
    [HOOK_PRCTL] = SYS_prctl,
    [HOOK_MADVISE] = SYS_madvise,
    [HOOK_MMAP] = SYS_mmap,
    [HOOK_MUNMAP] = SYS_munmap,
    [HOOK_MREMAP] = SYS_mremap,
    [HOOK_MPROTECT] = SYS_mprotect,
    [HOOK_PKEY_MPROTECT] = SYS_pkey_mprotect,
    [HOOK_BRK] = SYS_brk,
    [HOOK_SHMAT] = SYS_shmat,
    [HOOK_REMAP_FILE_PAGES] = SYS_remap_file_pages,
    [HOOK_PROCESS_MADVISE] = SYS_process_madvise,
    [HOOK_SETUID] = SYS_setuid,
    [HOOK_SETREUID] = SYS_setreuid,
    [HOOK_SETRESUID] = SYS_setresuid,
};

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
        return finish(call, agent_exec(call, AT_FDCWD, (const char *)given[0],
                                       exec_is_of_leaf((const char *)given[0], (void *)given[2])));
    case SYS_execveat:
        return finish(call, agent_exec(call, (int)given[0], (const char *)given[1], false));
#ifdef SYS_fork
    case SYS_fork:
        return finish(call, agent_fork(call, 0));
#endif
    case SYS_clone:
        return finish(call, agent_fork(call, given[0]));
    case SYS_clone3:
        return finish(call, agent_fork(call, agent_clone3_flags(given[0])));
    case SYS_madvise:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_brk:
    case SYS_shmat:
    case SYS_remap_file_pages:
    case SYS_process_madvise:
    case SYS_userfaultfd:
        return finish(call, mappings_change(call, number));
    case SYS_prctl:
    case SYS_seccomp:
        agent_before_seccomp(number, (unsigned)given[0], given[1], given[2]);
        return false;
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
        if (!users_begin_drop(number, given))
            return false;
        call->result = hook_pass_on(call);
        users_finish_drop();
        return true;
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
    case HOOK_FEXECVE:
        return finish(call, agent_exec(call, (int)call->arguments[0], NULL, false));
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
        return take_system_call(call, system_calls[call->hook]);
    }
}

/* A loader maps a library's data after its code, so the next mmap() finds the code in place. */
static void watch_for_libraries(const long *arguments)
{
    static int mapping_thread; /* whose last mmap() was of code, or 0 */
    bool is_of_file = !(arguments[3] & MAP_ANONYMOUS);
    int tid = is_of_file ? (int)SYSCALL(gettid) : 0;

    if (tid && tid == mapping_thread) {
        mapping_thread = 0;
        agent_report_unseen_load();
    }
    if (is_of_file && arguments[2] & PROT_EXEC)
        mapping_thread = tid;
}

bool agent_take_own_syscall(const long *call, long *result)
{
    struct hook_call hooked = {.arguments = {call[0], call[1], call[2], call[3], call[4], call[5]},
                               .seventh = &call[6],
                               .original = machine_syscall,
                               .hook = HOOK_SYSCALL};

    if ((int)call[0] == SYS_mmap)
        watch_for_libraries(call + 1);
    if ((int)call[0] == SYS_mmap || !agent_hook(&hooked))
        return false;
    *result = hooked.result;
    return true;
}

// NOLINTEND(performance-no-int-to-ptr)
