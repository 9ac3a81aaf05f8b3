/* The system calls that matter to a tracer, by their numbers on each processor. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct syscall {
    uint16_t elf_machine;
    uint64_t number;
    uint64_t arguments[6];
};

/* Returns rt_sigaction() for that processor, with no arguments filled in. */
struct syscall syscall_sigaction(uint16_t elf_machine);

#define SYSCALL_ENDLESS UINT64_MAX

struct syscall_timeout {
    uint64_t nanoseconds; /* or SYSCALL_ENDLESS */
    int result;           /* what the call returns when it times out */
};

/* Returns false unless the call is a wait that is safe to repeat after EINTR. */
bool syscall_get_timeout(const struct syscall *call, pid_t tid, struct syscall_timeout *timeout);
