/* Which threads are watched, and what they are called in the recorder's PID namespace. */
#pragma once

#include "types.h"

const volatile struct program_settings settings;
struct program_state state;

/* A bit for each process. A new process sets or clears its own, so an exit need do neither. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, PID_MAX_LIMIT / 64);
    __type(key, uint32_t);
    __type(value, uint64_t);
} tree SEC(".maps");

/* A word about a kernel object, by its address. */
struct notes {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 1 << 14);
    __type(key, uint64_t);
    __type(value, uint64_t);
};

/*
 * The pid and tid of each exiting thread in our pid namespace, by its task_struct's address. The
 * kernel drops them when the thread is reaped, which may be before it last leaves the CPU.
 */
struct notes last_ids SEC(".maps");

/* Ids are a pid above a tid. */
#define HIDDEN_IDS UINT64_MAX
#define PID_OF(ids) ((uint32_t)((ids) >> 32))
#define TID_OF(ids) ((uint32_t)(ids))

static __always_inline struct task_struct *current(void)
{
    return bpf_get_current_task_btf();
}

static __always_inline bool is_in_tree(uint32_t process)
{
    const uint64_t *bits = bpf_map_lookup_elem(&tree, &(uint32_t){process / 64});

    return bits && *bits >> process % 64 & 1;
}

static __always_inline void set_in_tree(uint32_t process, bool is_in)
{
    uint64_t *bits = bpf_map_lookup_elem(&tree, &(uint32_t){process / 64});

    if (bits && is_in)
        __sync_fetch_and_or(bits, UINT64_C(1) << process % 64);
    else if (bits)
        __sync_fetch_and_and(bits, ~(UINT64_C(1) << process % 64));
}

static __always_inline const struct upid *upid_at(const struct pid *pid, uint64_t level)
{
    return (const void *)((const char *)pid->numbers + level * bpf_core_type_size(struct upid));
}

static __always_inline uint32_t number_of(const struct pid *pid)
{
    const struct upid *upid = upid_at(pid, state.level);

    return BPF_CORE_READ(pid, level) >= state.level &&
                   (uint64_t)BPF_CORE_READ(upid, ns) == state.pid_namespace
               ? BPF_CORE_READ(upid, nr)
               : ID_HIDDEN;
}

/* Not static, so that the kernel checks it once for a program and not for each call. */
__noinline uint64_t ids_in_namespace(uint64_t address)
{
    const struct task_struct *task = (const void *)address;
    const struct pid *thread = BPF_CORE_READ(task, thread_pid);
    const struct pid *process = BPF_CORE_READ(task, signal, pids[PIDTYPE_TGID]);

    if (!BPF_CORE_READ(task, pid))
        return 0;
    if (thread && process)
        return (uint64_t)number_of(process) << 32 | number_of(thread);

    const uint64_t *ids = bpf_map_lookup_elem(&last_ids, &address);
    return ids ? *ids : HIDDEN_IDS;
}

/* `task` is a plain number to the kernel, as the arguments of a raw tracepoint are. */
static __always_inline uint64_t ids_of(const struct task_struct *task)
{
    return settings.is_in_namespace
               ? ids_in_namespace((uint64_t)task)
               : (uint64_t)BPF_CORE_READ(task, tgid) << 32 | (uint32_t)BPF_CORE_READ(task, pid);
}

static __always_inline uint64_t own_ids(void)
{
    return settings.is_in_namespace ? ids_in_namespace(bpf_get_current_task())
                                    : bpf_get_current_pid_tgid();
}

/* These give HIDDEN_IDS for a thread that is not watched. */
static __always_inline uint64_t watched(const struct task_struct *task)
{
    return settings.watches_all || is_in_tree(BPF_CORE_READ(task, tgid)) ? ids_of(task)
                                                                         : HIDDEN_IDS;
}

static __always_inline uint64_t watched_self(void)
{
    const struct task_struct *task = current();
    uint32_t process = task->tgid;

    if (!settings.watches_all && !is_in_tree(process))
        return HIDDEN_IDS;
    return settings.is_in_namespace ? own_ids() : (uint64_t)process << 32 | (uint32_t)task->pid;
}
