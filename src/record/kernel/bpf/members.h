/*
 * Keeps the table of the threads whose uprobe hits are recorded: those of the processes that were
 * named, and of their descendants. Unlike the other programs, these load on Linux 5.10.
 */
#pragma once

#include "processes.h"

/* By the address of the task_struct. The recorder sets the sizes of both maps. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 1);
    __type(key, uint64_t);
    __type(value, struct member);
} members SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 1 << 16);
} samples SEC(".maps");

static __always_inline struct member *member_at(uint64_t task)
{
    return bpf_map_lookup_elem(&members, &task);
}

static __always_inline void add_member(uint64_t address)
{
    const struct task_struct *task = (const void *)address;
    uint64_t ids = ids_of(task);
    struct member member = {PID_OF(ids), TID_OF(ids), ""};

    BPF_CORE_READ_STR_INTO(&member.name, task, group_leader, comm);
    if (bpf_map_update_elem(&members, &address, &member, 0))
        __sync_fetch_and_add(&state.lost_members, 1);
}

SEC("iter/task") int adopt_members(const struct bpf_iter__task *iterator)
{
    const struct task_struct *task = iterator->task;
    uint64_t address;

    /* The verifier knows the argument as a pointer, and must see its copy as a number. */
    if (is_adopted(task) && !bpf_probe_read_kernel(&address, sizeof address, &task))
        add_member(address);
    return 0;
}

PROGRAM(member_fork)
{
    uint64_t child = ARGUMENT(uint64_t, 0);

    /* A thread that was adopted as it exited has left an entry, whose address is now reused. */
    if (!member_at(bpf_get_current_task())) {
        bpf_map_delete_elem(&members, &child);
        return 0;
    }
    add_member(child);
    if (BPF_CORE_READ(TASK(0), pid) == BPF_CORE_READ(TASK(0), tgid))
        state.has_forked = true;
    return 0;
}

/* The thread has a new name now, and may have a new id. */
PROGRAM(member_exec)
{
    uint64_t self = ARGUMENT(uint64_t, 0);

    if (member_at(self))
        add_member(self);
    return 0;
}

PROGRAM(member_rename)
{
    struct member *member = member_at(ARGUMENT(uint64_t, 0));

    if (member && member->pid == member->tid) {
        __builtin_memset(member->name, 0, sizeof member->name);
        bpf_probe_read_kernel_str(member->name, sizeof member->name, ARGUMENT(const char *, 1));
    }
    return 0;
}

PROGRAM(member_exit)
{
    bpf_map_delete_elem(&members, &(uint64_t){ARGUMENT(uint64_t, 0)});
    return 0;
}
