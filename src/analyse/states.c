#include "analyse/states.h"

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
    [STATE_WAITING] = {"waiting", "waiting"},
    [STATE_UNKNOWN] = {"unknown", "unknown"},
};
