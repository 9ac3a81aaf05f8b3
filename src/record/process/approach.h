/*
 * Reads the instructions that lead straight up to a system call, to see where its number comes
 * from. Each processor that has an agent has its own file of these functions.
 */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

enum {
#ifdef __aarch64__
    APPROACH_MACHINE = EM_AARCH64,
    SYSCALL_SIZE = 4,
    NUMBER_REGISTER_BIT = 1 << 8, /* x8 */
#else
    APPROACH_MACHINE = EM_X86_64,
    SYSCALL_SIZE = 2,
    NUMBER_REGISTER_BIT = 1 << 0, /* %rax */
#endif
};

enum number_source {
    FROM_ELSEWHERE,
    FROM_CONSTANT,
    FROM_ARGUMENT,
    FROM_REGISTER,
};

struct approach {
    enum number_source source;
    uint64_t constant;
    uint32_t from; /* the register's bit */
    const uint8_t
        *replaceable;        /* the last instruction with room for a jump, once the number is set */
    uint32_t exec_registers; /* a bit for each that was given the number of an exec */
};

static inline bool syscall_is_exec(uint64_t number)
{
    return number == SYS_execve || number == SYS_execveat;
}

/* Returns the first bytes from `at` on that may be a system call instruction, or NULL. */
const uint8_t *approach_find_call(const uint8_t *at, const uint8_t *end);
/* Whether some of these bytes could be an instruction that puts an exec's number in a register. */
bool approach_may_load_exec(const uint8_t *start, const uint8_t *end);
/* Returns the number that is set just before the call, or -1. Most have one, which spares decoding.
 */
int64_t approach_plain_number(const uint8_t *start, const uint8_t *call);
/* Returns false if the call is part of another instruction. */
bool approach_read(struct approach *approach, const uint8_t *start, const uint8_t *call,
                   const uint8_t *end);
/* If this is how Go makes every system call for a program, returns where to hook it; or else NULL.
 */
const uint8_t *approach_go_wrapper(const uint8_t *start, const uint8_t *call);
