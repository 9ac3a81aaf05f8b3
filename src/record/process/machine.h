/* Each processor's breakpoint instruction, registers and way of making a system call. */
#pragma once

#include <sys/types.h>

#include "record/process/syscall.h"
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
uint16_t machine_elf(const struct machine_state *state);
size_t machine_word_size(const struct machine_state *state);
uint64_t machine_stack(const struct machine_state *state);
/* Where the breakpoint is, if the thread has just hit one. */
uint64_t machine_trap_address(const struct machine_state *state);

void machine_jump(struct machine_state *state, uint64_t address);
/* These emulate the code that a breakpoint replaced: a nop, or an empty function. */
void machine_skip_nop(struct machine_state *state, size_t nop_size);
void machine_return(struct machine_state *state);

/* Returns an instruction in the code that makes a system call, or NULL. */
const uint8_t *machine_find_call(const struct machine_state *state, const uint8_t *code,
                                 size_t size);
/* For a thread that is stopped for a signal: whether its system call has failed with EINTR. */
bool machine_call_has_failed(struct machine_state *state);

/* Use the next five only after machine_find_call() or machine_call_has_failed() has succeeded. */

/* Fails on aarch64, where the result has replaced the first argument. */
bool machine_get_call(struct machine_state *state, struct syscall *call);
void machine_make_call(struct machine_state *state, const struct syscall *call, uint64_t address);
bool machine_call_succeeded(pid_t tid);
void machine_repeat_call(struct machine_state *state, const struct syscall *call);
void machine_end_call(struct machine_state *state, int result, uint64_t pc);

/* What a system call destroys besides the general registers. */
struct machine_vectors {
    int type;
    size_t size;
    uint8_t bytes[9 * 1024];
};

void machine_save_vectors(const struct machine_state *state, struct machine_vectors *vectors);
void machine_restore(struct machine_state *state, struct machine_vectors *vectors);

/* Whether time can be read from a counter that is steady and the same on every CPU. */
bool machine_has_counter(void);
uint64_t machine_read_counter(void);
bool machine_has_thread_pointer(void);
