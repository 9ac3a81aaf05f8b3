/* What a thread can be doing. At each moment of its life, it is in one of these states. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The order matters: the states on a CPU come first, and the kernel's are together. */
enum thread_state {
    STATE_OWN_CODE,
    STATE_SYSCALL,
    STATE_FAULT,
    STATE_IRQ,
    STATE_SOFTIRQ,
    STATE_KERNEL,  /* any other kernel code: starting, exiting, or a kernel thread */
    STATE_RUNNING, /* on a CPU, but the trace does not say whether in the kernel */
    STATE_CPU_WAIT,
    STATE_IO_WAIT,
    STATE_ASLEEP,
    STATE_BLOCKED,
    STATE_STOPPED,
    STATE_RECORDER, /* waiting for the recorder */
    STATE_WAITING,  /* off the CPU, and the trace does not say why */
    STATE_UNKNOWN,
    STATE_COUNT,
};

struct state_name {
    const char *key;   /* for JSON: "io_wait" */
    const char *label; /* for people: "waiting for I/O" */
};

extern const struct state_name state_names[STATE_COUNT];

/* Nanoseconds in each state. */
struct time_split {
    uint64_t in[STATE_COUNT];
};

static inline bool state_is_on_cpu(enum thread_state state)
{
    return state <= STATE_RUNNING;
}

/* Converts an enum kernel_wait to a state. A value that is not known gives STATE_WAITING. */
enum thread_state state_of_wait(unsigned wait);

void split_add(struct time_split *split, const struct time_split *more);
struct time_split split_difference(const struct time_split *left, const struct time_split *right);
uint64_t split_total(const struct time_split *split);
enum thread_state split_longest_state(const struct time_split *split);
/* The time on a CPU. */
uint64_t split_scheduled(const struct time_split *split);
/* The time known to be in the kernel. */
uint64_t split_kernel(const struct time_split *split);
