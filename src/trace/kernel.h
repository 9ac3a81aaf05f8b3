/*
 * The classes of kernel events, on which the recorder and the analysis agree. A kernel event is in
 * a CPU's packet, and so carries the pid and tid of the thread that it happened in.
 */
#pragma once

#include "trace/schema.h"

#define KERNEL_PROVIDER "kernel"
#define KERNEL_COMMAND_FIELD "command" /* an extra field of exec, which not every trace has */

#define KERNEL_FIELDS(...) ((const struct trace_field[]){__VA_ARGS__})
#define KERNEL_CLASS(name, ...)                                                                    \
    {                                                                                              \
        KERNEL_PROVIDER ":" name, KERNEL_FIELDS(__VA_ARGS__),                                      \
            COUNT_OF(KERNEL_FIELDS(__VA_ARGS__)), .names_thread = true                             \
    }

#define KERNEL_IDLE_THREAD UINT32_C(0)
#define KERNEL_HIDDEN_THREAD UINT32_MAX /* outside the recorder's PID namespace, or not known */

/* Why a thread is off the CPU: the `wait` field of switch_out and snapshot. */
enum kernel_wait {
    KERNEL_WAITS_FOR_CPU,
    KERNEL_SLEEPS,
    KERNEL_WAITS_FOR_IO,
    KERNEL_BLOCKS, /* uninterruptibly, but not for I/O */
    KERNEL_STOPS,  /* by a signal, or for a tracer other than the recorder */
    KERNEL_DIES,
    KERNEL_WAITS, /* for anything but a CPU; without root, the kernel gives no cause */
    KERNEL_WAITS_FOR_RECORDER,
};

enum kernel_event {
    NOT_A_KERNEL_EVENT,
    KERNEL_OTHER,    /* any other kernel event; it has no duration and changes no state */
    KERNEL_SNAPSHOT, /* describes a thread that existed when the recording began */
    KERNEL_SYSCALL_ENTRY,
    KERNEL_SYSCALL_EXIT,
    KERNEL_FAULT_ENTRY,
    KERNEL_FAULT_EXIT, /* missing after a page fault that fails */
    KERNEL_IRQ_ENTRY,
    KERNEL_IRQ_EXIT,
    KERNEL_SOFTIRQ_ENTRY,
    KERNEL_SOFTIRQ_EXIT,
    KERNEL_SWITCH_OUT,
    KERNEL_SWITCH_IN,
    KERNEL_WAKEUP, /* happens in the waker, or in the thread that a waking interrupt stopped */
    KERNEL_FORK,   /* happens in the parent, for a new process or a new thread */
    KERNEL_EXEC,
    KERNEL_RENAME,
    KERNEL_EXIT,
    KERNEL_FREE, /* names a thread that died a while ago; happens in any thread */
    KERNEL_EVENT_COUNT,
};

/*
 * Indexed by enum kernel_event; the entries before KERNEL_SNAPSHOT are empty. The two entries for
 * system calls are patterns: each call has its own classes, such as kernel:syscall_entry_read.
 */
extern const struct trace_class kernel_classes[KERNEL_EVENT_COUNT];

/*
 * Matches a trace's class to an entry of kernel_classes, by its name and its first fields. Extra
 * fields at the end are allowed, so that later releases can add some.
 */
enum kernel_event kernel_event_of(const struct trace_class *class);
/* The name of the call, for a class of KERNEL_SYSCALL_ENTRY or KERNEL_SYSCALL_EXIT. */
const char *kernel_syscall_of(const struct trace_class *class);

/* Returns the errno value in a system call's result, or 0 if the call succeeded. */
static inline int kernel_syscall_errno(int64_t result)
{
    return result < 0 && result > -4096 ? (int)-result : 0;
}
