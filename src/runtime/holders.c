/*
 * A signal handler that jumps out of a hit leaves that hit's ring held. The thread's other rings
 * take its place, and a held one is used again once its holder is known never to return.
 */
#include "runtime/holders.h"

#include <sys/shm.h>

#ifndef SHM_STAT_ANY
#define SHM_STAT_ANY 15 /* Linux 4.17 */
#endif

static bool is_overwritten(const struct ring *ring, int tid)
{
    uintptr_t mark;

    return memory_read(tid, &mark, ring->holder, sizeof mark) == sizeof mark &&
           mark != (uintptr_t)ring;
}

/* The C library puts a new thread's own data just above its stack, and a guard page below. */
static bool is_below_on_own_stack(uint64_t address, int tid)
{
    char byte;
    uint64_t here = (uintptr_t)&byte, top = agent.first_stack;

    if (SYSCALL(getpid) != tid)
        top = agent.control->has_thread_pointer ? machine_thread_pointer() : 0;
    if (address > here || here > top)
        return false;
    for (address &= -(uint64_t)AGENT_PAGE; address < top; address += AGENT_PAGE)
        if (!memory_read(tid, &byte, address, 1))
            return false;
    return true;
}

static struct ring *find_abandoned(int tid)
{
    struct ring *held[MAX_RINGS_OF_THREAD], *oldest = NULL;
    unsigned count = buffers_list(tid, held);

    for (unsigned i = 0; i < count; i++)
        if (is_overwritten(held[i], tid))
            return held[i];
    if (count < MAX_RINGS_OF_THREAD)
        return NULL;

    /*
     * A frame below the stack pointer has ended too, unless we are on a signal stack that was
     * carved out of the thread's own. So this is the last resort, and spares the latest holders.
     */
    for (unsigned i = 0; i < count; i++)
        if (!oldest || held[i]->turn < oldest->turn)
            oldest = held[i];
    return is_below_on_own_stack(oldest->holder, tid) ? oldest : NULL;
}

/*
 * The kernel gives the id of a segment's creator as 0 to a process in another PID namespace. Unlike
 * IPC_STAT, this command also answers a process that has given up root.
 */
static bool shares_recorders_ids(void)
{
    const struct control *control = agent.control;
    struct shmid_ds segment;

    segment.shm_cpid = 0;
    SYSCALL(shmctl, control->ring_segment, SHM_STAT_ANY, &segment);
    return segment.shm_cpid && segment.shm_cpid == control->recorder_pid;
}

/* Takes a free ring without a request, since the recorder may be busy for milliseconds. */
static struct ring *claim_ring(void)
{
    struct control *control = agent.control;
    struct ring *ring = NULL;
    uint64_t mask;

    if (!agent_enter(&mask))
        return NULL;

    /* A signal handler may have forked since the hit asked for its thread's id. */
    int tid = (int)SYSCALL(gettid);
    /* The rings may have been given up while it waited to enter. */
    bool may_claim = agent.ring_anchor && shares_recorders_ids();
    int index = may_claim ? control_claim_ring(control, control->ring_count, tid) : -1;
    if (index >= 0) {
        struct ring_claim *claim = &control->claims[index];

        SYSCALL(prctl, PR_GET_NAME, claim->name);
        claim->address_space = agent_address_space;
        __atomic_store_n(&claim->pid, (int32_t)SYSCALL(getpid), __ATOMIC_RELEASE);
        ring = buffers_adopt(index, tid);
    }
    agent_leave(mask);
    return ring;
}

struct ring *holders_choose_ring(int tid)
{
    struct ring *ring = buffers_find(tid);

    if (!ring)
        ring = find_abandoned(tid);
    if (ring)
        buffers_prefer(ring);
    else if (!agent.lacks_counter && buffers_are_lacking(tid))
        ring = claim_ring();
    return ring;
}
