/*
 * The kernel's events, as the recorder writes them and the analysis knows them. Each is in a CPU's
 * packet, and names the thread that it happened in.
 */
#pragma once

#include "trace/schema.h"

#define KERNEL_PROVIDER "kernel"

#define KERNEL_FIELDS(...) ((const struct trace_field[]){__VA_ARGS__})
#define KERNEL_CLASS(name, ...)                                                                    \
    {                                                                                              \
        KERNEL_PROVIDER ":" name, KERNEL_FIELDS(__VA_ARGS__),                                      \
            COUNT_OF(KERNEL_FIELDS(__VA_ARGS__)), .names_thread = true                             \
    }

#define KERNEL_IDLE_THREAD UINT32_C(0)
#define KERNEL_HIDDEN_THREAD UINT32_MAX /* outside the recorder's PID namespace, or not known */

/* What a thread does once it is off the CPU. */
enum kernel_wait {
    KERNEL_WAITS_FOR_CPU,
    KERNEL_SLEEPS,
    KERNEL_WAITS_FOR_IO,
    KERNEL_BLOCKS, /* uninterruptibly, but not for I/O */
    KERNEL_STOPS,  /* by a signal, or for a tracer */
    KERNEL_DIES,
    KERNEL_WAITS, /* for anything but a CPU: without root, the kernel says no more */
};

enum kernel_event {
    NOT_A_KERNEL_EVENT,
    KERNEL_OTHER,    /* it happens in a moment, and changes no thread's state */
    KERNEL_SNAPSHOT, /* a thread that was there at the start */
    KERNEL_SYSCALL_ENTRY,
    KERNEL_SYSCALL_EXIT,
    KERNEL_FAULT_ENTRY,
    KERNEL_FAULT_EXIT, /* a fault that fails has none */
    KERNEL_IRQ_ENTRY,
    KERNEL_IRQ_EXIT,
    KERNEL_SOFTIRQ_ENTRY,
    KERNEL_SOFTIRQ_EXIT,
    KERNEL_SWITCH_OUT,
    KERNEL_SWITCH_IN,
    KERNEL_WAKEUP, /* in the thread that wakes another, or was interrupted to do so */
    KERNEL_FORK,   /* in the parent; of a thread too */
    KERNEL_EXEC,
    KERNEL_RENAME,
    KERNEL_EXIT,
    KERNEL_FREE, /* in any thread, a while after the one that it names has died */
    KERNEL_EVENT_COUNT,
};

/*
 * By event, from KERNEL_SNAPSHOT. A system call has two classes of its own, whose names go on with
 * the call's: kernel:syscall_entry_read.
 */
extern const struct trace_class kernel_classes[KERNEL_EVENT_COUNT];

/* A class is one of those if it has its name and starts with its fields, so more may be added. */
enum kernel_event kernel_event_of(const struct trace_class *class);
/* The name of the call, for a class of KERNEL_SYSCALL_ENTRY or KERNEL_SYSCALL_EXIT. */
const char *kernel_syscall_of(const struct trace_class *class);

/* Returns the errno value in a system call's result, or 0 if the call succeeded. */
static inline int kernel_syscall_errno(int64_t result)
{
    return result < 0 && result > -4096 ? (int)-result : 0;
}
