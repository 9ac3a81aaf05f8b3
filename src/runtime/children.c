/* Keeps a new task from writing to the rings of the thread that created it. */
#include "runtime/buffers.h"

#include <linux/sched.h>

/* The child has its parent's thread pointer, so the next hit must ask the kernel for its id. */
void agent_before_vfork(void)
{
    buffers_share_thread_pointer(false);
}

void agent_before_clone(uint64_t flags)
{
    if (flags & CLONE_VM && !(flags & CLONE_SETTLS))
        buffers_share_thread_pointer(!(flags & CLONE_VFORK));
}

/* Returns 0 if the process has no rings. */
static int tid_before_fork(void)
{
    return agent.ring_anchor ? (int)SYSCALL(gettid) : 0;
}

static long after_fork(int parent_tid, long result)
{
    if (result == 0 && parent_tid > 0)
        buffers_leave_to_parent(parent_tid);
    return result;
}

int agent_fork(int (*original)(void))
{
    int tid = tid_before_fork();

    return (int)after_fork(tid, original());
}

long agent_raw_clone(long number, long a, long b, long c, long d, long e,
                     syscall_function *original)
{
    uint64_t flags = number == SYS_clone ? a : 0;

    if (number == SYS_clone3)
        memory_read((int)SYSCALL(gettid), &flags, a, sizeof flags);
    agent_before_clone(flags);

    int tid = flags & CLONE_VM ? 0 : tid_before_fork();
    return after_fork(tid, original(number, a, b, c, d, e));
}
