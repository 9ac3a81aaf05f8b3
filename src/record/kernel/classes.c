#include "record/kernel/classes.h"

#include "base/memory.h"

#define BARE_CLASS(name)                                                                           \
    {                                                                                              \
        KERNEL_PROVIDER ":" name, .names_thread = true                                             \
    }
#define REQUEST_FIELDS                                                                             \
    {"device", TRACE_STRING}, {"sector", TRACE_U64}, {"bytes", TRACE_U32},                         \
    {                                                                                              \
        "is_write", TRACE_U8                                                                       \
    }

static const enum kernel_event events[RECORD_CLASS_COUNT] = {
    [RECORD_SNAPSHOT] = KERNEL_SNAPSHOT,
    [RECORD_CALL_ENTRY] = KERNEL_SYSCALL_ENTRY,
    [RECORD_CALL_EXIT] = KERNEL_SYSCALL_EXIT,
    [RECORD_FAULT_ENTRY] = KERNEL_FAULT_ENTRY,
    [RECORD_FAULT_EXIT] = KERNEL_FAULT_EXIT,
    [RECORD_IRQ_ENTRY] = KERNEL_IRQ_ENTRY,
    [RECORD_VECTOR_ENTRY] = KERNEL_IRQ_ENTRY,
    [RECORD_IRQ_EXIT] = KERNEL_IRQ_EXIT,
    [RECORD_SOFTIRQ_ENTRY] = KERNEL_SOFTIRQ_ENTRY,
    [RECORD_SOFTIRQ_EXIT] = KERNEL_SOFTIRQ_EXIT,
    [RECORD_SWITCH_OUT] = KERNEL_SWITCH_OUT,
    [RECORD_SWITCH_IN] = KERNEL_SWITCH_IN,
    [RECORD_WAKEUP] = KERNEL_WAKEUP,
    [RECORD_FORK] = KERNEL_FORK,
    [RECORD_EXEC] = KERNEL_EXEC,
    [RECORD_RENAME] = KERNEL_RENAME,
    [RECORD_EXIT] = KERNEL_EXIT,
    [RECORD_PROCESS_FREE] = KERNEL_FREE,
};

/* To the analysis, these are all KERNEL_OTHER. */
static const struct trace_class others[RECORD_CLASS_COUNT] = {
    [RECORD_TRAP] = KERNEL_CLASS("trap", {"signal", TRACE_U8}, {"code", TRACE_U8}),
    [RECORD_SOFTIRQ_RAISE] = KERNEL_CLASS("softirq_raise", {"name", TRACE_STRING}),
    [RECORD_TASKLET_ENTRY] = KERNEL_CLASS("tasklet_entry", {"function", TRACE_STRING}),
    [RECORD_TASKLET_EXIT] = KERNEL_CLASS("tasklet_exit", {"function", TRACE_STRING}),
    [RECORD_MIGRATE] = KERNEL_CLASS("migrate", {"moved_pid", TRACE_U32}, {"moved_tid", TRACE_U32},
                                    {"to_cpu", TRACE_U32}),
    [RECORD_WAIT_TASK] = KERNEL_CLASS("wait_task", {"awaited_tid", TRACE_U32}),
    [RECORD_KTHREAD_STOP] = KERNEL_CLASS("kthread_stop", {"stopped_tid", TRACE_U32}),
    [RECORD_PROCESS_WAIT] = KERNEL_CLASS("process_wait", {"awaited_pid", TRACE_U32}),
    [RECORD_SIGNAL_SEND] = KERNEL_CLASS("signal_send", {"signal", TRACE_U8},
                                        {"target_pid", TRACE_U32}, {"target_tid", TRACE_U32}),
    [RECORD_SIGNAL_DELIVER] = KERNEL_CLASS("signal_deliver", {"signal", TRACE_U8}),
    [RECORD_ITIMER_SET] = KERNEL_CLASS("itimer_set", {"which", TRACE_U8}, {"value_ns", TRACE_U64},
                                       {"interval_ns", TRACE_U64}),
    [RECORD_ITIMER_EXPIRE] =
        KERNEL_CLASS("itimer_expire", {"which", TRACE_U8}, {"owner_pid", TRACE_U32}),
    [RECORD_TIMER_SET] = KERNEL_CLASS("timer_set", {"timer", TRACE_U32}, {"jiffies", TRACE_S64},
                                      {"function", TRACE_STRING}),
    [RECORD_TIMER_EXPIRE] =
        KERNEL_CLASS("timer_expire", {"timer", TRACE_U32}, {"function", TRACE_STRING}),
    [RECORD_HRTIMER_SET] = KERNEL_CLASS("hrtimer_set", {"timer", TRACE_U32},
                                        {"expires_ns", TRACE_S64}, {"function", TRACE_STRING}),
    [RECORD_HRTIMER_EXPIRE] =
        KERNEL_CLASS("hrtimer_expire", {"timer", TRACE_U32}, {"function", TRACE_STRING}),
    [RECORD_PAGE_ALLOC] = KERNEL_CLASS("page_alloc", {"page", TRACE_U32}, {"order", TRACE_U8}),
    [RECORD_PAGE_FREE] = KERNEL_CLASS("page_free", {"page", TRACE_U32}, {"order", TRACE_U8}),
    [RECORD_PAGE_WAIT_START] = BARE_CLASS("page_wait_start"),
    [RECORD_PAGE_WAIT_END] = BARE_CLASS("page_wait_end"),
    [RECORD_SWAP_IN] = KERNEL_CLASS("swap_in", {"address", TRACE_POINTER}),
    [RECORD_SWAP_OUT] = KERNEL_CLASS("swap_out", {"page", TRACE_U32}),
    [RECORD_NET_SEND] = KERNEL_CLASS("net_send", {"device", TRACE_STRING}, {"bytes", TRACE_U32}),
    [RECORD_NET_RECEIVE] =
        KERNEL_CLASS("net_receive", {"device", TRACE_STRING}, {"bytes", TRACE_U32}),
    [RECORD_BLOCK_ISSUE] = KERNEL_CLASS("block_issue", REQUEST_FIELDS),
    [RECORD_BLOCK_COMPLETE] = KERNEL_CLASS("block_complete", REQUEST_FIELDS),
};

struct trace_class record_class(enum record_kind kind)
{
    return events[kind] ? kernel_classes[events[kind]] : others[kind];
}
