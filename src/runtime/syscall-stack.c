/* Finds a stack for a program's own system call. The stubs are made in record/patch. */
#include "runtime/hooks.h"

#include <signal.h>

/* These are called from, and defined in, the processor's assembly. */
bool agent_own_syscall(long *call, bool is_go);
__attribute__((visibility("hidden"))) bool call_on_stack(long *call, bool is_go,
                                                         bool (*function)(long *, bool), void *top);

/*
 * Returns true if the call has been made, and its result has taken the place of its number.
 *
 * A goroutine's stack may have only a few hundred bytes left. Each of Go's threads has a large one
 * for signals, which needs no locking and no freeing after a vfork child's exec.
 */
bool agent_own_syscall(long *call, bool is_go)
{
    stack_t spare = {.ss_flags = SS_DISABLE};

    /* There is no room to run the program's seccomp filters either, so that was done before. */
    if (is_go && (__atomic_load_n(&sandbox_forbids_sigaltstack, __ATOMIC_SEQ_CST) ||
                  machine_bare_syscall(SYS_sigaltstack, 0, (long)&spare, 0, 0, 0, 0) < 0)) {
        __atomic_store_n(&agent.is_silenced, true, __ATOMIC_SEQ_CST);
        agent_misses();
        return false;
    }
    /* A thread that has none, or is using it, is not on a goroutine's stack. */
    if (spare.ss_flags & (SS_DISABLE | SS_ONSTACK))
        return agent_take_own_syscall(call, &call[0]);
    return call_on_stack(call, false, agent_own_syscall, (char *)spare.ss_sp + spare.ss_size);
}
