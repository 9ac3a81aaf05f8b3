/* Breakpoints and registers: all that the slower way needs to know about a processor. */
#pragma once

#include <sys/types.h>

#include "scan/arch.h"

enum {
    MACHINE_REGISTERS = 32,
    MACHINE_PC = -1,
    MACHINE_MAX_TRAP = 4,
};

/* Returns the size of a breakpoint, or 0 for a processor that we cannot trace from here. */
size_t machine_trap(const struct arch *arch, const uint8_t **bytes);
bool machine_is_stack_pointer(const struct arch *arch, unsigned number);

bool machine_has_uprobes(const struct arch *arch);
/* Where a uprobe's BPF program finds a register, or MACHINE_PC. */
int machine_uprobe_offset(int number);

/* A thread in a ptrace stop. */
struct machine_state {
    const struct machine *machine;
    pid_t tid;
    uint64_t registers[MACHINE_REGISTERS]; /* numbered as in scan/operand.h */
    uint64_t pc;
    uint64_t raw[64];
    size_t raw_size;
};

bool machine_get(struct machine_state *state, pid_t tid);
/* Whether the thread runs the same kind of code as this program does. */
bool machine_is_native(const struct machine_state *state);
/* Where the breakpoint is, if the thread has just hit one. */
uint64_t machine_trap_address(const struct machine_state *state);

void machine_jump(struct machine_state *state, uint64_t address);
/* These do what the code under the breakpoint would: a nop, or an empty function. */
void machine_skip_nop(struct machine_state *state, const uint8_t *nop);
void machine_return(struct machine_state *state);

/* A system call that is safe to repeat, but that the kernel does not restart after a signal. */
struct machine_wait {
    int32_t result;
    uint64_t timeout; /* a register with an int of milliseconds, or 0 for a call without one */
};

/* Returns false if the thread is in no such call. */
bool machine_get_wait(struct machine_state *state, struct machine_wait *wait);
void machine_set_wait(struct machine_state *state, const struct machine_wait *wait);
/* The thread is then in no system call. */
void machine_end_wait(struct machine_state *state, int32_t result);

/* Whether time can be read from a counter that is steady and the same on every CPU. */
bool machine_has_counter(void);
uint64_t machine_read_counter(void);
bool machine_has_thread_pointer(void);
