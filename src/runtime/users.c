/*
 * A process that gives up root for good leaves the memory that it shares with root's processes.
 *
 * The memory of each user belongs to root, so that no other program of that user's can attach it.
 * So a thread attaches it before its call, and moves in afterwards if the call has succeeded.
 * Moving first would let that user's processes write to memory that a thread of root's relies on.
 */
#include "runtime/hooks.h"

#include <sys/mman.h>
#include <sys/uio.h>

#include "runtime/buffers.h"

#define UNCHANGED UINT32_MAX

struct ids {
    uint32_t real, effective, saved;
};

static bool is_dropping;
/* What has been attached for the drop. Either may be NULL. */
static struct control *next_control;
static uint8_t *next_anchor;

/* A seccomp filter may refuse the call. The drop then goes unreported, and the recorder warns. */
static bool get_ids(struct ids *ids)
{
    return SYSCALL(getresuid, &ids->real, &ids->effective, &ids->saved) == 0;
}

static bool can_be_root(struct ids ids)
{
    return !ids.real || !ids.effective || !ids.saved;
}

static void change(uint32_t *id, long argument)
{
    if ((uint32_t)argument != UNCHANGED)
        *id = (uint32_t)argument;
}

/* The ids that the system call will leave, if it succeeds. */
static struct ids ids_after(struct ids before, int number, const long *given)
{
    struct ids after = before;

    if (number == SYS_setuid) {
        change(&after.effective, given[0]);
        if (!before.effective)
            after.real = after.saved = after.effective;
        return after;
    }
    change(&after.real, given[0]);
    change(&after.effective, given[1]);
    if (number == SYS_setresuid)
        change(&after.saved, given[2]);
    else if ((uint32_t)given[0] != UNCHANGED ||
             ((uint32_t)given[1] != UNCHANGED && after.effective != before.real))
        after.saved = after.effective;
    return after;
}

/* After a fork, the parent's stack cannot hold a number that is made from the child's id. */
static bool is_in_parents_memory(void)
{
    uint64_t mark = SYSCALL(getpid) * UINT64_C(0x9e3779b97f4a7c15), found = 0;
    struct iovec local = {&found, sizeof found}, remote = {&mark, sizeof mark};
    long parent = SYSCALL(getppid);

    SYSCALL(process_vm_readv, parent, &local, 1, &remote, 1, 0);
    return found == mark;
}

static void attach(const struct drop_request *drop)
{
    struct control *control = mapping_or_null(SYSCALL(shmat, drop->control_segment, NULL, 0));

    if (!control)
        return;
    /* In another IPC namespace the id may be that of one of the program's own segments. */
    if (control->secret != drop->secret) {
        SYSCALL(shmdt, control);
        return;
    }
    SYSCALL(madvise, control, sizeof *control, MADV_DONTDUMP);
    next_control = control;
    next_anchor = buffers_map_anchor(control);
}

/* Returns false in the child of a vfork, whose memory is that of a parent that stays root. */
static bool prepare(struct ids before, struct ids after)
{
    struct recorder_call call;

    if (is_in_parents_memory())
        return false;
    if (!call_begin(&call, REQUEST_DROP))
        return true;

    struct drop_request *drop = &call.request->drop;
    *drop = (struct drop_request){after.real, before.effective, .control_segment = -1};
    if (call_send(&call))
        attach(drop);

    bool has_own_memory = !drop->is_in_parents_memory;
    call_end(&call);
    return has_own_memory;
}

/* The control block keeps its address, since other threads read it at any time. */
static bool move_control(void)
{
    size_t size = sizeof *agent.control;

    if (!next_control || !mapping_or_null(SYSCALL(mremap, next_control, size, size,
                                                  MREMAP_MAYMOVE | MREMAP_FIXED, agent.control)))
        return false;
    next_control = NULL;
    return true;
}

static void report_stranded(void)
{
    struct recorder_call call;

    if (!call_begin(&call, REQUEST_STRANDED))
        return;
    call_send(&call);
    call_end(&call);
}

/* A control block of zeros says that recording has ended. */
static void blank_control(void)
{
    struct control *control = agent.control;
    uint32_t page_size = control->page_size;
    bool once = control->once;

    memory_map(control, sizeof *control, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_NORESERVE);
    control->page_size = page_size;
    control->once = once;
}

/* While the rings are given up, hits go on as requests. So only the last step holds them up. */
static void leave_root(void)
{
    uint64_t mask = signals_block();

    buffers_give_up();
    agent_pause();
    if (move_control()) {
        buffers_restart(next_anchor);
        next_anchor = NULL;
    } else {
        report_stranded();
        blank_control();
    }
    agent_resume();
    signals_restore(mask);
}

void users_finish_drop(void)
{
    struct ids now;

    if (!__atomic_load_n(&is_dropping, __ATOMIC_ACQUIRE))
        return;
    if (agent.control->is_roots && get_ids(&now) && !can_be_root(now))
        leave_root();
    if (next_control)
        SYSCALL(shmdt, next_control);
    buffers_unmap_anchor(next_anchor);
    next_control = NULL;
    next_anchor = NULL;
    __atomic_store_n(&is_dropping, false, __ATOMIC_RELEASE);
}

bool users_begin_drop(int number, const long *arguments)
{
    struct ids before;

    if (!agent.control->is_roots || !get_ids(&before))
        return false;

    struct ids after = ids_after(before, number, arguments);
    if (can_be_root(after) || __atomic_exchange_n(&is_dropping, true, __ATOMIC_ACQUIRE))
        return false;
    if (prepare(before, after))
        return true;
    __atomic_store_n(&is_dropping, false, __ATOMIC_RELEASE);
    return false;
}
