#include "analyse/timeline/states.h"

#include "trace/kernel.h"

const struct state_name state_names[STATE_COUNT] = {
    [STATE_OWN_CODE] = {"own_code", "in its own code"},
    [STATE_SYSCALL] = {"syscall", "in system calls"},
    [STATE_FAULT] = {"fault", "in page faults"},
    [STATE_IRQ] = {"irq", "in interrupts"},
    [STATE_SOFTIRQ] = {"softirq", "in softirqs"},
    [STATE_KERNEL] = {"other_kernel", "elsewhere in the kernel"},
    [STATE_RUNNING] = {"running", "running"},
    [STATE_CPU_WAIT] = {"cpu_wait", "waiting for a CPU"},
    [STATE_IO_WAIT] = {"io_wait", "waiting for I/O"},
    [STATE_ASLEEP] = {"asleep", "asleep"},
    [STATE_BLOCKED] = {"blocked", "blocked"},
    [STATE_STOPPED] = {"stopped", "stopped"},
    [STATE_RECORDER] = {"recorder", "held by the recorder"},
    [STATE_WAITING] = {"waiting", "waiting"},
    [STATE_UNKNOWN] = {"unknown", "unknown"},
};

enum thread_state state_of_wait(unsigned wait)
{
    static const enum thread_state states[] = {
        [KERNEL_WAITS_FOR_CPU] = STATE_CPU_WAIT, [KERNEL_SLEEPS] = STATE_ASLEEP,
        [KERNEL_WAITS_FOR_IO] = STATE_IO_WAIT,   [KERNEL_BLOCKS] = STATE_BLOCKED,
        [KERNEL_STOPS] = STATE_STOPPED,          [KERNEL_DIES] = STATE_WAITING,
        [KERNEL_WAITS] = STATE_WAITING,          [KERNEL_WAITS_FOR_RECORDER] = STATE_RECORDER,
    };

    return wait < COUNT_OF(states) ? states[wait] : STATE_WAITING;
}

void split_add(struct time_split *split, const struct time_split *more)
{
    for (size_t i = 0; i < STATE_COUNT; i++)
        split->in[i] += more->in[i];
}

struct time_split split_difference(const struct time_split *left, const struct time_split *right)
{
    struct time_split difference;

    for (size_t i = 0; i < STATE_COUNT; i++)
        difference.in[i] = left->in[i] - right->in[i];
    return difference;
}

static uint64_t sum(const struct time_split *split, enum thread_state first, enum thread_state last)
{
    uint64_t total = 0;

    for (size_t i = first; i <= last; i++)
        total += split->in[i];
    return total;
}

uint64_t split_total(const struct time_split *split)
{
    return sum(split, STATE_OWN_CODE, STATE_UNKNOWN);
}

enum thread_state split_longest_state(const struct time_split *split)
{
    enum thread_state longest = 0;

    for (enum thread_state state = 0; state < STATE_COUNT; state++)
        if (split->in[state] > split->in[longest])
            longest = state;
    return longest;
}

uint64_t split_scheduled(const struct time_split *split)
{
    return sum(split, STATE_OWN_CODE, STATE_RUNNING);
}

uint64_t split_kernel(const struct time_split *split)
{
    return sum(split, STATE_SYSCALL, STATE_KERNEL);
}
