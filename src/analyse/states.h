/* What a thread can be doing. At each moment of its life, it is in one of these states. */
#pragma once

#include <stdint.h>

enum thread_state {
    STATE_OWN_CODE,
    STATE_SYSCALL,
    STATE_FAULT,
    STATE_IRQ,
    STATE_SOFTIRQ,
    STATE_KERNEL,  /* otherwise in the kernel: starting, exiting, or a kernel thread */
    STATE_RUNNING, /* on a CPU, and the trace does not say in whose code */
    STATE_CPU_WAIT,
    STATE_IO_WAIT,
    STATE_ASLEEP,
    STATE_BLOCKED,
    STATE_STOPPED,
    STATE_WAITING, /* off the CPU, and the trace does not say why */
    STATE_UNKNOWN,
    STATE_COUNT,
};

struct state_name {
    const char *key;   /* "io_wait" */
    const char *label; /* "waiting for I/O" */
};

extern const struct state_name state_names[STATE_COUNT];

/* Nanoseconds in each state. */
struct time_split {
    uint64_t in[STATE_COUNT];
};
