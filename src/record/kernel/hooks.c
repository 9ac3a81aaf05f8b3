#include "record/kernel/hooks.h"

#include <linux/perf_event.h>

#define HOOK(group, event, program)                                                                \
    {                                                                                              \
        GROUP_##group, event, program, .kind = HOOK_TRACEPOINT                                     \
    }
#define NEEDED(group, event, program)                                                              \
    {                                                                                              \
        GROUP_##group, event, program, .kind = HOOK_NEEDED                                         \
    }
#define COUNTER(group, event, program, counter)                                                    \
    {                                                                                              \
        GROUP_##group, event, program, HOOK_COUNTER, PERF_COUNT_SW_##counter                       \
    }
#define VECTOR(name)                                                                               \
    {GROUP_IRQS, name "_entry", "vector_entry", .kind = HOOK_OPTIONAL},                            \
    {                                                                                              \
        GROUP_IRQS, name "_exit", "vector_exit", .kind = HOOK_OPTIONAL                             \
    }

const struct hook hooks[] = {
    NEEDED(MEMBERS, "sched_process_exit", "member_exit"),
    NEEDED(MEMBERS, "task_newtask", "member_fork"),
    NEEDED(MEMBERS, "sched_process_exec", "member_exec"),
    NEEDED(MEMBERS, "task_rename", "member_rename"),
    {GROUP_LOADS_BY_KPROBE, "security_mmap_file", "load_by_kprobe", .kind = HOOK_KPROBE},
    {GROUP_LOADS_BY_TRACEPOINT, "sys_enter", "load_by_call", .kind = HOOK_TYPED},
    HOOK(LOADS_BY_TRACEPOINT, "sched_process_exec", "load_by_exec"),
    NEEDED(PROCESS, "task_newtask", "process_fork"),
    NEEDED(PROCESS, "sched_process_exec", "process_exec"),
    NEEDED(PROCESS, "sched_process_exit", "process_exit"),
    HOOK(PROCESS, "task_rename", "process_rename"),
    HOOK(PROCESS, "sched_process_wait", "process_wait"),
    HOOK(PROCESS, "sched_process_free", "process_free"),
    {GROUP_SYSCALLS, "sys_enter", "call_entry", .kind = HOOK_TYPED},
    {GROUP_SYSCALLS, "sys_exit", "call_exit", .kind = HOOK_TYPED},
    COUNTER(FAULTS, "page-faults", "fault_entry", PAGE_FAULTS),
    COUNTER(FAULTS, "minor-faults", "minor_fault", PAGE_FAULTS_MIN),
    COUNTER(FAULTS, "major-faults", "major_fault", PAGE_FAULTS_MAJ),
    HOOK(FAULTS, "signal_generate", "trap"),
    HOOK(IRQS, "irq_handler_entry", "irq_entry"),
    HOOK(IRQS, "irq_handler_exit", "irq_exit"),
    VECTOR("local_timer"),
    VECTOR("reschedule"),
    VECTOR("call_function"),
    VECTOR("call_function_single"),
    VECTOR("irq_work"),
    VECTOR("x86_platform_ipi"),
    VECTOR("thermal_apic"),
    VECTOR("threshold_apic"),
    VECTOR("deferred_error_apic"),
    VECTOR("error_apic"),
    VECTOR("spurious_apic"),
    HOOK(SOFTIRQS, "softirq_entry", "softirq_entry"),
    HOOK(SOFTIRQS, "softirq_exit", "softirq_exit"),
    HOOK(SOFTIRQS, "softirq_raise", "softirq_raise"),
    HOOK(SOFTIRQS, "tasklet_entry", "tasklet_entry"),
    HOOK(SOFTIRQS, "tasklet_exit", "tasklet_exit"),
    /* Programs run in the order of attaching, and a wait for a page begins before the switch. */
    HOOK(PAGEWAIT, "sched_switch", "page_wait_start"),
    HOOK(SCHED, "sched_switch", "switch_threads"),
    HOOK(PAGEWAIT, "sched_switch", "page_wait_end"),
    {GROUP_SCHED, "sched_exit_tp", "resume_thread", .kind = HOOK_OPTIONAL},
    HOOK(SCHED, "sched_waking", "wakeup"),
    HOOK(SCHED, "sched_wakeup_new", "wakeup"),
    HOOK(SCHED, "sched_migrate_task", "migrate"),
    HOOK(SCHED, "sched_wait_task", "wait_task"),
    HOOK(SCHED, "sched_kthread_stop", "kthread_stop"),
    HOOK(SIGNALS, "signal_generate", "signal_send"),
    HOOK(SIGNALS, "signal_deliver", "signal_deliver"),
    HOOK(TIMERS, "itimer_state", "itimer_set"),
    HOOK(TIMERS, "itimer_expire", "itimer_expire"),
    HOOK(TIMERS, "timer_start", "timer_set"),
    HOOK(TIMERS, "timer_expire_entry", "timer_expire"),
    HOOK(TIMERS, "hrtimer_start", "hrtimer_set"),
    HOOK(TIMERS, "hrtimer_expire_entry", "hrtimer_expire"),
    HOOK(PAGES, "mm_page_alloc", "page_alloc"),
    HOOK(PAGES, "mm_page_free", "page_free"),
    COUNTER(SWAP, "major-faults", "swap_in", PAGE_FAULTS_MAJ),
    HOOK(SWAP, "mm_vmscan_write_folio", "swap_out"),
    HOOK(NET, "net_dev_xmit", "net_send"),
    HOOK(NET, "netif_receive_skb", "net_receive"),
    HOOK(BLOCK, "block_rq_insert", "block_insert"),
    HOOK(BLOCK, "block_rq_issue", "block_issue"),
    HOOK(BLOCK, "block_rq_complete", "block_complete"),
};

const size_t hook_count = COUNT_OF(hooks);
