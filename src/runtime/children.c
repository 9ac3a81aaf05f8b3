/* Keeps a new task from writing to the rings of the thread that created it. */
#include "runtime/buffers.h"

#include <linux/sched.h>

#include "runtime/hooks.h"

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

uint64_t agent_clone3_flags(uint64_t arguments)
{
    uint64_t flags = 0;

    memory_read((int)SYSCALL(gettid), &flags, arguments, sizeof flags);
    return flags;
}

long agent_fork(const struct hook_call *call, uint64_t flags)
{
    bool copies_rings = agent.ring_anchor && !(flags & CLONE_VM);
    int parent_tid = copies_rings ? (int)SYSCALL(gettid) : 0;

    agent_before_clone(flags);

    int result = (int)hook_pass_on(call);
    if (result == 0 && parent_tid > 0)
        buffers_leave_to_parent(parent_tid);
    if (result == 0 && !(flags & CLONE_VM))
        users_finish_drop();
    return result;
}
