/* Scheduling, the life of processes, and signals. */
#pragma once

#include "ring.h"

enum {
    MAX_GENERATIONS = 128,
    TASK_TRACED = 0x8,
    GROUP_STOP_EVENT = 128, /* PTRACE_EVENT_STOP */
    SIGILL = 4,
    SIGTRAP = 5,
    SIGBUS = 7,
    SIGFPE = 8,
    SIGSEGV = 11,
    TRAP_SIGNALS = 1 << SIGILL | 1 << SIGTRAP | 1 << SIGBUS | 1 << SIGFPE | 1 << SIGSEGV,
};

#define TASK(index) ARGUMENT(const struct task_struct *, index)

/* The recorder runs this itself. */
SEC("raw_tp") int identify(void)
{
    const struct task_struct *task = (const void *)bpf_get_current_task();
    const struct pid *pid = BPF_CORE_READ(task, thread_pid);
    uint32_t level = BPF_CORE_READ(pid, level);
    const struct upid *upid = upid_at(pid, level);

    state.level = level;
    state.pid_namespace = (uint64_t)BPF_CORE_READ(upid, ns);
    state.root = (uint64_t)BPF_CORE_READ(task, fs, root.dentry);
    state.root_mount = (uint64_t)BPF_CORE_READ(task, fs, root.mnt);
    state.recorder = PID_OF(bpf_get_current_pid_tgid());
    return 0;
}

/* An iterator that asks this is run twice: to find the process, and then its descendants. */
static __always_inline bool is_adopted(const struct task_struct *task)
{
    if (!task || (uint32_t)task->tgid == state.recorder)
        return false;
    if (number_of(BPF_CORE_READ(task, signal, pids[PIDTYPE_TGID])) == state.to_adopt)
        state.adopted = task->tgid;

    const struct task_struct *ancestor = task;
    for (int i = 0; i < MAX_GENERATIONS && state.adopted; i++) {
        uint32_t process = BPF_CORE_READ(ancestor, tgid);

        if (process == state.adopted)
            return true;
        if (!process)
            break;
        ancestor = BPF_CORE_READ(ancestor, real_parent);
    }
    return false;
}

SEC("iter/task") int adopt(const struct bpf_iter__task *iterator)
{
    const struct task_struct *task = iterator->task;

    if (is_adopted(task))
        set_in_tree(task->tgid, true);
    return 0;
}

PROGRAM(process_fork)
{
    uint64_t ids = watched_self();
    uint32_t process = BPF_CORE_READ(TASK(0), tgid);

    if (!settings.watches_all && process != PID_OF(bpf_get_current_pid_tgid()))
        set_in_tree(process, ids != HIDDEN_IDS);
    if (ids != HIDDEN_IDS) {
        uint64_t child = ids_of(TASK(0));

        EMIT(ids, RECORD_FORK, PID_OF(child), TID_OF(child));
    }
    return 0;
}

/* The command joins the tree here, since until now it ran the recorder's code. */
PROGRAM(process_exec)
{
    const char *path = BPF_CORE_READ(ARGUMENT(const struct linux_binprm *, 2), filename);

    if (!settings.watches_all && (uint32_t)current()->real_parent->tgid == state.recorder)
        set_in_tree(current()->tgid, true);

    uint64_t ids = watched_self();
    if (ids == HIDDEN_IDS)
        return 0;

    /* A thread that was not the first takes its number. In a namespace, its old one is gone. */
    uint32_t old_tid = ARGUMENT(uint32_t, 1);
    if (settings.is_in_namespace)
        old_tid = old_tid == (uint32_t)current()->pid ? TID_OF(ids) : 0;

    uint64_t start = current()->mm->arg_start, whole_size = current()->mm->arg_end - start;
    uint64_t size = whole_size;
    barrier_var(size);
    if (size > RECORD_PATH_SIZE)
        size = RECORD_PATH_SIZE;
    EMIT_WITH(ids, RECORD_EXEC, whole_size, RECORD_NAME_SIZE + RECORD_PATH_SIZE + ((size + 7) & -8),
              (bpf_get_current_comm(extra, RECORD_NAME_SIZE),
               bpf_probe_read_kernel_str(extra + RECORD_NAME_SIZE, RECORD_PATH_SIZE, path),
               bpf_probe_read_user(extra + RECORD_NAME_SIZE + RECORD_PATH_SIZE, size,
                                   (const void *)start)),
              old_tid);
    return 0;
}

IN_WATCHED(process_rename)
{
    const struct task_struct *self = (const void *)bpf_get_current_task();

    if (!BPF_CORE_READ_BITFIELD_PROBED(self, in_execve))
        EMIT_TEXT(ids, RECORD_RENAME, RECORD_NAME_SIZE, ARGUMENT(const char *, 1),
                  TID_OF(ids_of(TASK(0))));
}

PROGRAM(process_exit)
{
    uint64_t ids = watched_self(), task = ARGUMENT(uint64_t, 0);

    if (settings.is_in_namespace && ids == HIDDEN_IDS)
        bpf_map_delete_elem(&last_ids, &task);
    else if (settings.is_in_namespace)
        bpf_map_update_elem(&last_ids, &task, &ids, 0);
    if (ids != HIDDEN_IDS)
        EMIT_NUMBER(ids, RECORD_EXIT, !current()->signal->live.counter, current()->exit_code);
    return 0;
}

IN_WATCHED(process_wait)
{
    const struct pid *pid = ARGUMENT(const struct pid *, 0);

    EMIT(ids, RECORD_PROCESS_WAIT, pid ? number_of(pid) : 0);
}

/* Records what any thread does to a watched one. */
#define ON_WATCHED(name, actor, kind, ...)                                                         \
    PROGRAM(name)                                                                                  \
    {                                                                                              \
        uint64_t target = watched(TASK(0));                                                        \
                                                                                                   \
        if (target != HIDDEN_IDS)                                                                  \
            EMIT(actor, kind, PID_OF(target), TID_OF(target), __VA_ARGS__);                        \
        return 0;                                                                                  \
    }

ON_WATCHED(process_free, watched_self(), RECORD_PROCESS_FREE, )
ON_WATCHED(wakeup, own_ids(), RECORD_WAKEUP, )
ON_WATCHED(migrate, watched_self(), RECORD_MIGRATE, ARGUMENT(uint32_t, 1))

IN_WATCHED(wait_task)
{
    EMIT(ids, RECORD_WAIT_TASK, TID_OF(watched(TASK(0))));
}

IN_WATCHED(kthread_stop)
{
    EMIT(ids, RECORD_KTHREAD_STOP, TID_OF(watched(TASK(0))));
}

static __always_inline uint32_t shown_tid(const struct task_struct *task, uint64_t ids)
{
    return BPF_CORE_READ(task, pid) ? TID_OF(ids) : 0;
}

static __always_inline bool is_traced_by_recorder(const struct task_struct *task)
{
    return BPF_CORE_READ(task, ptrace) &&
           (uint32_t)BPF_CORE_READ(task, parent, tgid) == state.recorder;
}

/* Under ptrace, the stop that a signal such as SIGSTOP causes is a tracer's stop too. */
static __always_inline bool is_held_by_recorder(const struct task_struct *task)
{
    uint32_t code = BPF_CORE_READ(task, exit_code);
    bool is_group_stop = code >> 8 == GROUP_STOP_EVENT && (code & 0xff) != SIGTRAP;

    return !is_group_stop && is_traced_by_recorder(task);
}

static __always_inline uint32_t state_at_switch(const struct arguments *arguments)
{
    uint32_t bits = ARGUMENT(uint8_t, 0) ? 0 : ARGUMENT(uint32_t, 3);

    if (bits & TASK_TRACED && is_held_by_recorder(TASK(1)))
        bits |= STATE_HELD_BY_RECORDER;
    if (bits && BPF_CORE_READ_BITFIELD_PROBED(TASK(1), in_iowait))
        bits |= STATE_WAITS_FOR_IO;
    return bits;
}

/* The thread that this CPU was last seen to switch to. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, uint32_t);
    __type(value, uint64_t);
} running SEC(".maps");

/* Returns the one before. */
static __always_inline uint64_t set_running(uint64_t task)
{
    uint64_t *place = bpf_map_lookup_elem(&running, &(uint32_t){0}), before = place ? *place : 0;

    if (place)
        *place = task;
    return before;
}

PROGRAM(switch_threads)
{
    uint64_t previous = watched_self(), next = watched(TASK(2));

    set_running(ARGUMENT(uint64_t, 2));
    if (settings.watches_all || previous != HIDDEN_IDS)
        EMIT_NUMBER(previous, RECORD_SWITCH_OUT, state_at_switch(arguments),
                    shown_tid(TASK(2), next));
    if (settings.watches_all || next != HIDDEN_IDS)
        EMIT(next, RECORD_SWITCH_IN, shown_tid(TASK(1), previous));
    return 0;
}

/* sched_switch belongs to the thread that leaves, and some kernels do not run it for every one. */
IN_WATCHED(resume_thread)
{
    uint64_t task = bpf_get_current_task();

    if (ARGUMENT(uint8_t, 0) && set_running(task) != task)
        EMIT(ids, RECORD_SWITCH_IN, ID_HIDDEN);
}

static __always_inline bool is_our_breakpoint(uint32_t signal, const struct task_struct *task)
{
    return signal == SIGTRAP && is_traced_by_recorder(task);
}

PROGRAM(signal_send)
{
    uint64_t sender = watched_self(), target = watched(TASK(2));
    uint32_t signal = ARGUMENT(uint32_t, 0);

    if ((sender != HIDDEN_IDS || target != HIDDEN_IDS) && !is_our_breakpoint(signal, TASK(2)) &&
        (uint32_t)BPF_CORE_READ(TASK(2), tgid) != state.recorder)
        EMIT(sender, RECORD_SIGNAL_SEND, signal, PID_OF(target), TID_OF(target));
    return 0;
}

IN_WATCHED(signal_deliver)
{
    EMIT(ids, RECORD_SIGNAL_DELIVER, ARGUMENT(uint32_t, 0));
}

/* Only page faults have a tracepoint. Other traps show as the signals that the kernel makes. */
IN_WATCHED(trap)
{
    uint32_t signal = ARGUMENT(uint32_t, 0);
    int code = BPF_CORE_READ(ARGUMENT(const struct kernel_siginfo *, 1), si_code);

    if (signal < 32 && TRAP_SIGNALS >> signal & 1 && code > 0 &&
        ARGUMENT(uint64_t, 2) == bpf_get_current_task() && !is_our_breakpoint(signal, TASK(2)))
        EMIT(ids, RECORD_TRAP, signal, code);
}
